// Where the items of a strided view lie, in row-major order. Kernels compile this text too.
#pragma once

#include "sweep/detail/portable.hpp"

namespace sweep {

inline constexpr int max_rank = 8;

namespace detail {

/// Neighbouring axes that step evenly are merged, so most views have one.
struct Axes {
  long long rank = 1;
  long long extents[max_rank] = {};   // NOLINT(modernize-avoid-c-arrays): kernels have no std::array
  long long strides[max_rank] = {1};  // NOLINT(modernize-avoid-c-arrays)

  [[nodiscard]] SWEEP_INLINE long long offset_of(long long index) const {
    long long offset = 0;
    for (int axis = max_rank - 1; axis > 0; --axis) {
      if (axis >= rank) continue;
      offset += index % extents[axis] * strides[axis];
      index /= extents[axis];
    }
    return offset + index * strides[0];
  }
};

}  // namespace detail
}  // namespace sweep
