#include "jit/host_items.hpp"

#include <array>
#include <cstring>

namespace sweep::jit {
namespace {

// Calls `f` with the size as a constant where it is a usual one, so that copies of that size become moves.
template <class F>
void with_item_size(std::size_t size, const F& f) {
  switch (size) {
    case 1: return f(std::integral_constant<std::size_t, 1>{});
    case 2: return f(std::integral_constant<std::size_t, 2>{});
    case 4: return f(std::integral_constant<std::size_t, 4>{});
    case 8: return f(std::integral_constant<std::size_t, 8>{});
    default: return f(size);
  }
}

}  // namespace

void copy_items(std::byte* to, std::int64_t to_stride, const void* from, std::int64_t from_stride, int count,
                std::size_t size) {
  if (count == 0) return;
  if (to_stride == 1 && from_stride == 1) return static_cast<void>(std::memcpy(to, from, count * size));
  with_item_size(size, [&](auto bytes) {
    const auto width = static_cast<std::int64_t>(bytes);
    for (int i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride * width, static_cast<const std::byte*>(from) + i * from_stride * width, bytes);
  });
}

int copy_kept(std::byte* to, const void* from, const bool* mask, int count, std::size_t size) {
  std::size_t kept = 0;
  with_item_size(size, [&](auto bytes) {
    std::size_t place = 0;
    for (int i = 0; i < count; ++i) {
      std::memcpy(to + place * bytes, static_cast<const std::byte*>(from) + i * bytes, bytes);
      place += mask[i] ? 1 : 0;
    }
    kept = place;
  });
  return static_cast<int>(kept);
}

void copy_where(std::byte* to, const void* from, const bool* mask, int count, std::size_t size) {
  const std::array<const std::byte*, 2> sources{to, static_cast<const std::byte*>(from)};
  with_item_size(size, [=](auto bytes) {
    // Eight at a time, so that a sparse mask is skipped and a dense one mispredicts no branch.
    for (int first = 0; first < count; first += 8) {
      std::uint64_t marks = 1;
      if (first + 8 <= count) std::memcpy(&marks, mask + first, 8);
      if (marks == 0) continue;
      for (int i = first; i < std::min(first + 8, count); ++i)
        std::memmove(to + i * bytes, sources[mask[i]] + i * bytes, bytes);
    }
  });
}

}  // namespace sweep::jit
