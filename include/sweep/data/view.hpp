#pragma once

#include "sweep/expression.hpp"

namespace sweep {

/// Items in a device's memory: a pointer, extents and strides. A view of an Array keeps it alive.
template <class T, int Rank = 1>
class View {
 public:
  using value_type = detail::ElementOr<std::remove_const_t<T>>;
  using Indices = std::array<std::int64_t, Rank>;
  static constexpr int rank = Rank;
  static constexpr std::size_t widest_input = detail::SourceExpression<value_type, Rank>::widest_input;

  /// No items.
  View() : View(detail::Region::row_major(nullptr, Device::host(), detail::Shape(Indices{}))) {}

  explicit View(detail::Region region) : region_(std::move(region)) {
    detail::require_element<std::remove_const_t<T>>();
  }

  /// Borrows a caller's memory. Strides count items, and may be negative.
  View(T* device_pointer, const Indices& extents, const Indices& strides) : View(borrow(device_pointer, extents)) {
    for (std::size_t axis = 0; axis != strides.size(); ++axis) region_.strides[axis] = strides[axis];
  }

  template <class Mutable>
    requires(std::same_as<const Mutable, T> && !std::same_as<Mutable, T>)
  View(const View<Mutable, Rank>& other) : View(other.region()) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(region_.data); }
  [[nodiscard]] Device device() const { return region_.device; }
  [[nodiscard]] std::int64_t extent(int axis) const { return region_.shape.extent(axis); }
  [[nodiscard]] std::int64_t size() const { return region_.shape.size(); }

  [[nodiscard]] std::int64_t stride(int axis) const {
    static_cast<void>(extent(axis));  // checks the axis
    return region_.strides[static_cast<std::size_t>(axis)];
  }

  /// `count` items from `first`, along axis 0, in the same memory.
  [[nodiscard]] View slice(std::int64_t first, std::int64_t count) const {
    static_assert(Rank > 0, "sweep: a view of rank 0 has no axis to slice; use it whole");
    return View(region_.sliced(first, count, sizeof(T)));
  }

  [[nodiscard]] const detail::Region& region() const { return region_; }
  [[nodiscard]] detail::NodePtr node() const { return detail::source_node(detail::layout_of<value_type>(), region_); }

 private:
  static detail::Region borrow(T* pointer, const Indices& extents) {
    const detail::Shape shape(extents);
    const Device device = shape.size() == 0 ? Device::host() : detail::device_of_pointer(pointer, alignof(T));
    return detail::Region::row_major(pointer, device, shape);
  }

  detail::Region region_;
};

/// Row-major items behind a caller's pointer, which must outlive the work on them.
template <class T, std::integral... Extents>
View<T, sizeof...(Extents)> view(T* device_pointer, Extents... extents) {
  const detail::Strides row_major = detail::Shape::of(extents...).row_major_strides();
  typename View<T, sizeof...(Extents)>::Indices strides{};
  for (std::size_t axis = 0; axis != strides.size(); ++axis) strides[axis] = row_major[axis];
  return {device_pointer, {static_cast<std::int64_t>(extents)...}, strides};
}

template <class T, int Rank>
View<T, Rank> view(const View<T, Rank>& array) {
  return array;
}

}  // namespace sweep
