#pragma once

#include <cstdlib>

#include "sweep/detail/axes.hpp"
#include "sweep/detail/region.hpp"

namespace sweep::detail {

/// A region as one run of items, in row-major order. It owns nothing.
struct FlatRegion {
  FlatRegion(const Region& region, std::size_t bytes)
      : data(static_cast<std::byte*>(region.data)),
        size(region.shape.size()),
        item_bytes(static_cast<std::int64_t>(bytes)),
        axes(region.shape, region.strides),
        device(region.device),
        storage(region.storage),
        argument(region.argument) {}

  [[nodiscard]] std::int64_t stride() const { return axes.strides[0]; }
  [[nodiscard]] bool is_contiguous() const { return axes.is_contiguous(); }

  struct Span {
    std::intptr_t first;
    std::intptr_t end;

    [[nodiscard]] bool meets(const Span& other) const { return first < other.end && other.first < end; }
    [[nodiscard]] bool covers(const Span& other) const { return first <= other.first && other.end <= end; }
  };

  /// The addresses between which its bytes lie.
  [[nodiscard]] Span span() const {
    if (!data || size == 0) return {0, 0};
    Span found{reinterpret_cast<std::intptr_t>(data), reinterpret_cast<std::intptr_t>(data) + item_bytes};
    for (int axis = 0; axis < axes.rank; ++axis) {
      const std::int64_t reach = ((axes.rank == 1 ? size : axes.extents[axis]) - 1) * axes.strides[axis] * item_bytes;
      (reach < 0 ? found.first : found.end) += reach;
    }
    return found;
  }

  std::byte* data;
  std::int64_t size;
  std::int64_t item_bytes;
  Axes axes;
  Device device;
  jit::Storage* storage;
  int argument;
};

}  // namespace sweep::detail
