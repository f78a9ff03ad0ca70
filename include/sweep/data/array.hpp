#pragma once

#include "sweep/data/view.hpp"

namespace sweep {

/// Row-major items that a device holds for as long as a copy of this handle, a view of it, or work on it lives.
template <class T, int Rank = 1>
class Array : public View<T, Rank> {
 public:
  Array() = default;
  explicit Array(detail::Region region) : View<T, Rank>(std::move(region)) {}

  [[nodiscard]] View<T, Rank> view() const { return *this; }
};

/// An uninitialised array on the default device.
template <class T, std::integral... Extents>
Array<T, sizeof...(Extents)> allocate(Extents... extents) {
  return Array<T, sizeof...(Extents)>(
      detail::allocate_region(default_device(), detail::Shape::of(extents...), sizeof(T)));
}

}  // namespace sweep
