#include "jit/host_edges.hpp"

#include <algorithm>

namespace sweep::jit {

void mark_edges(std::span<bool> flags, std::int64_t first, Along along, End end) {
  const std::int64_t count = std::ssize(flags);
  const std::int64_t skipped = end == End::first ? 0 : along.period() - along.stride;
  for (std::int64_t start = skipped - first % along.period(); start < count; start += along.period())
    for (std::int64_t i = std::max<std::int64_t>(start, 0); i < std::min(start + along.stride, count); ++i)
      flags[i] = true;
}

std::int64_t HostOffsets::at(std::int64_t index) const {
  const auto read = [&]<class T>(T) {
    return static_cast<std::int64_t>(reinterpret_cast<const T*>(entries_)[axes_.offset_of(index)]);
  };
  switch (type_) {
    case ScalarType::i8: return read(std::int8_t{});
    case ScalarType::i16: return read(std::int16_t{});
    case ScalarType::i32: return read(std::int32_t{});
    case ScalarType::u16: return read(std::uint16_t{});
    case ScalarType::u32: return read(std::uint32_t{});
    case ScalarType::i64:
    case ScalarType::u64: return read(std::int64_t{});
    default: return read(std::uint8_t{});
  }
}

Status HostOffsets::check(std::int64_t length) const {
  if (count_ == 0) return {static_cast<long long>(Fault::no_offsets), 0, 0, -1};
  for (std::int64_t i = 0, before = 0; i < count_; before = at(i++))
    if (const Fault fault = fault_of_offset(at(i), before, i, count_, length); fault != Fault::no_fault)
      return {static_cast<long long>(fault), at(i), fault == Fault::offset_falls ? before : length, i};
  return {};
}

void HostOffsets::mark(std::span<bool> flags, std::int64_t first, End end) const {
  const std::int64_t origin = first + (end == End::last ? 1 : 0);
  std::int64_t low = 0;
  for (std::int64_t high = count_; low < high;) {
    if (const std::int64_t middle = low + (high - low) / 2; at(middle) < origin) low = middle + 1;
    else high = middle;
  }
  for (; low < count_ && at(low) - origin < std::ssize(flags); ++low) flags[at(low) - origin] = true;
}

}  // namespace sweep::jit
