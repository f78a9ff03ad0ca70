#pragma once

#include "sweep/detail/elementwise.hpp"
#include "sweep/stages/stage.hpp"

namespace sweep {
namespace detail {

struct Unchanged {
  auto operator()(const auto& x) const { return x; }
};

}  // namespace detail

/// Integers wrap. A float saturates at an integer's limits, and NaN gives 0. Structs convert field by field.
template <class T, detail::Operand X>
auto cast(const X& x) {
  constexpr bool converts = detail::same_structure<T, detail::ElementOf<X>>();
  detail::require_element<T>();
  static_assert(
      converts || !Element<T>,
      "sweep: cast converts between scalars, or structs with matching fields; write sweep::make or sweep::map");
  if constexpr (!converts || (detail::Lazy<X> && !detail::Loadable<X> && std::same_as<T, detail::ElementOf<X>>))
    return x;
  else return detail::elementwise<detail::Unchanged, T>(x);
}

template <class T>
auto cast() {
  return Stage([](const auto& x) { return cast<T>(x); });
}

}  // namespace sweep
