// Numbers that the host works out for a launch, and that its kernel must agree with. Kernels compile this text too.
#pragma once

#include "sweep/detail/portable.hpp"

namespace sweep::detail {

/// A number above zero, with what it takes to divide by multiplying.
struct Divisor {
  unsigned long long value;
  unsigned long long reciprocal;

  SWEEP_INLINE static Divisor of(unsigned long long value) { return {value, ~0ULL / (value > 0 ? value : 1)}; }
};

struct AxisStep {
  Divisor extent;
  long long stride;
};

/// How many of a tile's items it takes if it holds only whole rows, `together` at a time.
SWEEP_INLINE unsigned span_of_rows(unsigned tile_items, unsigned row_items, unsigned together) {
  return tile_items - tile_items % (row_items * together);
}

/// The places in a filter's result of the items that one chunk keeps.
struct KeptRange {
  long long first;
  long long end;
};

inline constexpr int most_windowed_stores = 64;

/// The part of a streamed pass that one launch takes. Indices and places still count from the start of the whole.
struct Chunk {
  long long first;
  long long items;
  unsigned* earlier;                   // the carries of the chunks before it, level by level
  unsigned* so_far;                    // where it leaves those with its own joined in
  unsigned long long windowed_stores;  // bit k: the kept items of store k go to the start of its memory
  KeptRange* kept;                     // by store, in the host's memory

  [[nodiscard]] SWEEP_INLINE bool is_beyond(long long length) const { return first > 0 && first >= length; }
  [[nodiscard]] SWEEP_INLINE bool holds_end(bool last, long long length) const {
    return last ? first + items >= length : first == 0;
  }
  [[nodiscard]] SWEEP_INLINE long long items_of(long long length) const {
    return length - first < items ? length - first : items;
  }
};

/// A radix sort takes at most a byte of its keys at a time.
inline constexpr int digit_values = 256;

}  // namespace sweep::detail
