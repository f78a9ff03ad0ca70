// What a scan takes after its operator, in any order.
#pragma once

#include "sweep/items/cast.hpp"

namespace sweep {

struct Reverse {};

/// Scans from the last item to the first. Results stay in their items' places.
inline constexpr Reverse reverse{};

template <class X>
struct Init {
  X value;
};

/// The state before the first item: a number, a struct, or an expression of rank 0. It takes the accumulator's type.
template <detail::Operand X>
Init<X> init(X value) {
  return {std::move(value)};
}

namespace detail {

template <class X>
inline constexpr bool is_init = false;
template <class X>
inline constexpr bool is_init<Init<X>> = true;

template <class X>
concept ScanOption = std::same_as<X, Reverse> || is_init<X>;

template <class... Options>
void require_scan_options() {
  static_assert((ScanOption<Options> && ...),
                "sweep: a scan's options are sweep::reverse and sweep::init(value); wrap a first value in sweep::init");
  static_assert((0 + ... + is_init<Options>) <= 1 && (0 + ... + std::same_as<Options, Reverse>) <= 1,
                "sweep: a scan takes each option once; remove the repeated one");
}

template <class... Options>
inline constexpr bool is_reversed = (std::same_as<Options, Reverse> || ...);

template <class... Options>
inline constexpr bool has_init = (is_init<Options> || ...);

/// A plain first state as a State. A fraction would be lost in an integer without a trace, so it is an error.
template <class State, class X>
Expression<State, 0> first_state(const X& x) {
  if constexpr (Integer<State> && Floating<ElementOf<X>>) {
    if (cast<double>(cast<State>(x)) != cast<double>(x))
      throw Error("init is not a value of the scan's integer accumulator; name a floating one, as in scan<double>");
  }
  return scalar_expression<State>(x);
}

/// The node of the `init` among the options, or null.
template <class State>
NodePtr init_node() {
  return nullptr;
}

template <class State, class Option, class... Options>
NodePtr init_node(const Option& option, const Options&... options) {
  if constexpr (is_init<Option>) {
    using X = decltype(option.value);
    constexpr bool converts = same_structure<State, ElementOf<X>>();
    static_assert(converts, "sweep: init does not convert to the scan's accumulator; pass a value of that type");
    if constexpr (!converts) {
      return nullptr;
    } else if constexpr (AnyExpression<X>) {
      static_assert(X::rank == 0, "sweep: init takes one value; write sweep::last(x) for an expression of rank 0");
      return cast<State>(option.value).node();
    } else {
      return first_state<State>(option.value).node();
    }
  } else {
    return init_node<State>(options...);
  }
}

}  // namespace detail
}  // namespace sweep
