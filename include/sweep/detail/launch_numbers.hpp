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

/// A radix sort takes at most a byte of its keys at a time.
inline constexpr int digit_values = 256;

}  // namespace sweep::detail
