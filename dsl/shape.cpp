#include "sweep/detail/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "sweep/detail/region.hpp"
#include "sweep/error.hpp"

namespace sweep::detail {

Shape::Shape(std::span<const std::int64_t> extents) : rank_(static_cast<int>(extents.size())) {
  std::ranges::copy(extents, extents_.begin());
  std::int64_t product = 1;  // without the zeros, so that strides cannot overflow either
  for (const std::int64_t extent : extents) {
    if (extent < 0) throw ShapeError(fmt::format("shape {} has an extent outside 0 to 2^63 - 1", to_string()));
    if (__builtin_mul_overflow(product, std::max<std::int64_t>(extent, 1), &product))
      throw ShapeError(fmt::format("shape {} has more than 2^63 - 1 items", to_string()));
    size_ *= extent;
  }
}

std::int64_t Shape::extent(int axis) const {
  if (axis < 0 || axis >= rank_) throw ShapeError(fmt::format("shape {} has no axis {}", to_string(), axis));
  return extents_[axis];
}

Strides Shape::row_major_strides() const {
  Strides strides{};
  std::int64_t stride = 1;
  for (int axis = rank_ - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= extents_[axis];
  }
  return strides;
}

std::string Shape::to_string() const { return fmt::format("({})", fmt::join(std::span(extents_).first(rank_), ", ")); }

Shape Shape::with_extent(int axis, std::int64_t extent) const {
  std::array extents = extents_;
  extents[axis] = extent;
  return Shape(std::span(extents).first(rank_));
}

Shape Shape::reshaped(std::span<const std::int64_t> extents) const {
  std::vector<std::int64_t> wanted(extents.begin(), extents.end());
  if (const auto rest = std::ranges::find(wanted, -1); rest != wanted.end()) {
    *rest = 1;
    const std::int64_t others = Shape(wanted).size();
    *rest = others > 0 ? size_ / others : 0;
  }
  const Shape shape(wanted);
  if (shape.size() != size_)
    throw ShapeError(fmt::format("shape {} cannot become shape ({}): the number of items differs", to_string(),
                                 fmt::join(extents, ", ")));
  return shape;
}

Shape Shape::sliced(std::int64_t first, std::int64_t count) const {
  if (first < 0 || count < 0 || first > extent(0) - count)
    throw ShapeError(fmt::format("a slice of {} items from {} is outside shape {}", count, first, to_string()));
  return with_extent(0, count);
}

Region reshaped(const Region& region, const Shape& shape) {
  if (shape.size() != region.shape.size())
    throw ShapeError(fmt::format("a range of {} items does not have shape {}", region.shape.size(), shape.to_string()));
  return Region::row_major(region.data, region.device, shape, region.owner);
}

}  // namespace sweep::detail
