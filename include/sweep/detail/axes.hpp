// How the row-major index of an item relates to its axes.
#pragma once

#include "sweep/detail/shape.hpp"

namespace sweep::detail {

/// Where the items of a strided view lie. Neighbouring axes that step evenly are merged, so most views have one.
struct Axes {
  Axes() = default;

  Axes(const Shape& shape, const Strides& steps) : rank(0) {
    for (int axis = 0; shape.size() > 1 && axis < shape.rank(); ++axis) {
      const std::int64_t extent = shape.extents()[axis];
      if (extent == 1) continue;
      if (rank == 0 || strides[rank - 1] != extent * steps[axis]) extents[rank++] = 1;
      extents[rank - 1] *= extent;
      strides[rank - 1] = steps[axis];
    }
    if (rank == 0) rank = 1;
  }

  [[nodiscard]] bool is_contiguous() const { return rank == 1 && strides[0] == 1; }

  [[nodiscard]] std::int64_t offset_of(std::int64_t index) const {
    std::int64_t offset = 0;
    for (int axis = rank - 1; axis > 0; --axis) {
      offset += index % extents[axis] * strides[axis];
      index /= extents[axis];
    }
    return offset + index * strides[0];
  }

  bool operator==(const Axes&) const = default;

  int rank = 1;
  std::array<std::int64_t, max_rank> extents{};
  Strides strides{1};
};

inline constexpr int all_axes = -1;

/// The lines along one axis: each has `extent` items that lie `stride` apart. Axis 1 of (2, 3, 4) is {4, 3}.
struct Along {
  Along() = default;

  Along(const Shape& shape, int axis)
      : extent(axis == all_axes || shape.size() == 0 ? shape.size() : shape.extent(axis)) {
    if (axis != all_axes && extent > 1) stride = shape.row_major_strides()[axis];
  }

  /// The items after which the pattern repeats.
  [[nodiscard]] std::int64_t period() const { return stride * extent; }

  bool operator==(const Along&) const = default;

  std::int64_t stride = 1;
  std::int64_t extent = 0;
};

/// One end of a line or of a segment, by index.
enum class End : std::uint8_t { first, last };

}  // namespace sweep::detail
