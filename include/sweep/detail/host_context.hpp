// What a function of items can ask of the pass that runs it on the host.
#pragma once

#include <cstdint>
#include <span>

#include "sweep/detail/shape.hpp"

namespace sweep::detail {

/// Why a value is faulty; 0 if it is not. It is an error only if the value is used.
using HostFault = std::uint32_t;

inline constexpr HostFault divided_by_zero = 1;

/// The pass keeps the two numbers for its message.
HostFault index_fault(std::int64_t index, std::int64_t extent);

/// Which table a look-up means: an array's first item and its place among a prepared function's arguments, or a node.
struct TableKey {
  const void* address;
  int argument = -1;

  bool operator==(const TableKey&) const = default;
};

/// A table, as this run has it in memory.
struct HostTable {
  TableKey key;
  const void* items;
  Strides strides;
  std::int64_t length;
};

inline thread_local std::span<const HostTable> host_tables;

[[noreturn]] void throw_unknown_table();

inline const HostTable& host_table(const TableKey& key) {
  for (const HostTable& table : host_tables)
    if (table.key == key) return table;
  throw_unknown_table();
}

}  // namespace sweep::detail
