#pragma once

#include "sweep/detail/elementwise.hpp"

namespace sweep {
namespace detail {

struct Select {
  template <class Mode, class X>
  X operator()(const Value<bool, Mode>& condition, const X& a, const X& b) const {
    return rebuild<X>(
        [&]<class V>(std::type_identity<V>, const V& left, const V& right) {
          return V(Mode::template select<typename V::value_type>(condition.cell(), left.cell(), right.cell()));
        },
        a, b);
  }
};

}  // namespace detail

/// `condition ? a : b`, for numbers and structs. A fault on the side that is not chosen is no error.
template <detail::Number Condition, detail::Operand A, detail::Operand B>
auto where(const Condition& condition, const A& a, const B& b) {
  if constexpr (detail::Number<A> && detail::Number<B>) {
    using T = detail::Common<A, B>;
    return detail::elementwise<detail::Select, bool, T, T>(condition, a, b);
  } else {
    using T = detail::ElementOf<A>;
    constexpr bool alike = std::same_as<T, detail::ElementOf<B>>;
    static_assert(alike,
                  "sweep: the two sides of where are different types; convert one with sweep::cast or sweep::make");
    if constexpr (alike) return detail::elementwise<detail::Select, bool, T, T>(condition, a, b);
    else return a;
  }
}

}  // namespace sweep
