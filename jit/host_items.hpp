// Copies of items whose size is known only at run time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "sweep/detail/axes.hpp"

namespace sweep::jit {

/// Strides count items.
void copy_items(std::byte* to, std::int64_t to_stride, const void* from, std::int64_t from_stride, int count,
                std::size_t size);

/// Gives the number kept. It may write one item beyond them, within `count`.
int copy_kept(std::byte* to, const void* from, const bool* mask, int count, std::size_t size);

/// Copies the items that the mask marks, each to its own place.
void copy_where(std::byte* to, const void* from, const bool* mask, int count, std::size_t size);

/// Calls `f(offset, stride, i, count)` for each evenly spaced run among `count` items from `index`.
template <class F>
void for_each_run(const detail::Axes& axes, std::int64_t index, int count, const F& f) {
  const std::int64_t row = axes.extents[axes.rank - 1];
  for (int i = 0, run = 0; i < count; i += run) {
    run = axes.rank == 1 ? count : static_cast<int>(std::min<std::int64_t>(count - i, row - (index + i) % row));
    f(axes.offset_of(index + i), axes.strides[axes.rank - 1], i, run);
  }
}

/// The same where item i is number `index + i` of `limit`, or the nearest.
template <class F>
void for_each_clamped_run(const detail::Axes& axes, std::int64_t index, int count, std::int64_t limit, const F& f) {
  const auto before = static_cast<int>(std::clamp<std::int64_t>(-index, 0, count));
  const auto within = static_cast<int>(std::clamp<std::int64_t>(limit - index - before, 0, count - before));
  if (before > 0) f(0, 0, 0, before);
  for_each_run(axes, index + before, within,
               [&](std::int64_t offset, std::int64_t stride, int i, int run) { f(offset, stride, before + i, run); });
  if (before + within < count) f(axes.offset_of(limit - 1), 0, before + within, count - before - within);
}

}  // namespace sweep::jit
