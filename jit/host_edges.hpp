// Where lines and segments begin and end among a chunk of items on the host.
#pragma once

#include "jit/run.hpp"

namespace sweep::jit {

/// Sets the flags of the items from `first` that are at that end of their line. It clears none.
void mark_edges(std::span<bool> flags, std::int64_t first, Along along, End end);

class HostOffsets {
 public:
  HostOffsets(const std::byte* entries, const Axes& axes, ScalarType type, std::int64_t count)
      : entries_(entries), axes_(axes), type_(type), count_(count) {}

  /// The first thing that is wrong with them, as offsets into `length` items. Its fault is 0 if nothing is.
  [[nodiscard]] Status check(std::int64_t length) const;

  /// As `mark_edges`, for offsets that passed the check.
  void mark(std::span<bool> flags, std::int64_t first, End end) const;

 private:
  [[nodiscard]] std::int64_t at(std::int64_t index) const;

  const std::byte* entries_;
  Axes axes_;
  ScalarType type_;
  std::int64_t count_;
};

}  // namespace sweep::jit
