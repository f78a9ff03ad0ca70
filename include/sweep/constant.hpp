// Numbers that are compiled into a kernel, where a plain number would be an argument of it.
#pragma once

#include "sweep/element.hpp"

namespace sweep {

template <class T>
struct Constant {
  using constant_type = T;

  constexpr explicit Constant(const T& initial) : value(initial) {}

  T value;
};

template <auto V>
struct StaticConstant {
  using constant_type = std::remove_cv_t<decltype(V)>;

  static constexpr constant_type value = V;
};

/// Each distinct value compiles a kernel of its own.
template <Element T>
constexpr Constant<T> constant(const T& value) {
  return Constant<T>(value);
}

/// A constant whose value is in its type: `sweep::c<64>`.
template <auto V>
inline constexpr StaticConstant<V> c{};

namespace detail {

template <class X>
concept AnyConstant = requires { typename X::constant_type; };

template <class X>
concept AnyParameter = requires { typename X::parameter_type; };

}  // namespace detail
}  // namespace sweep
