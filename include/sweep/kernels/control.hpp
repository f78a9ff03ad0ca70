// Branches and loops in a kernel's body. Each lambda runs once, while the body is traced.
#pragma once

#include "sweep/kernels/places.hpp"

namespace sweep {
namespace detail {

inline void record_marker(Opcode opcode, const Name& name = {}) {
  Trace::current().record(opcode, ScalarType{}, {}, name);
}

inline void record_condition(Opcode opcode, const Value<bool, InKernel>& condition) {
  Trace::current().record(opcode, ScalarType{}, {id_of(condition)});
}

template <bool InKernel, bool ReadAnew = true>
void require_condition() {
  static_assert(InKernel, "sweep: when and loop belong in a kernel's body; in a pipeline, write sweep::where");
  static_assert(!InKernel || ReadAnew,
                "sweep: a loop's condition must be read anew on each turn; pass a lambda, as in [&] { return i < n; }");
}

template <class X>
inline constexpr bool suits_kernel =
    !AnyExpression<X> && (std::is_void_v<ModeOf<X>> || std::same_as<ModeOf<X>, InKernel>);

}  // namespace detail

/// `if (condition) then(); else otherwise();`
template <detail::Number Condition, std::invocable Then, std::invocable... Otherwise>
  requires(sizeof...(Otherwise) <= 1)
void when(const Condition& condition, Then&& then, Otherwise&&... otherwise) {
  detail::require_condition<detail::suits_kernel<Condition>>();
  if constexpr (detail::suits_kernel<Condition>) {
    detail::record_condition(detail::Opcode::begin_if, condition);
    then();
    ((detail::record_marker(detail::Opcode::otherwise), otherwise()), ...);
    detail::record_marker(detail::Opcode::end);
  }
}

/// `while (condition) body();` The condition is a lambda, or a `var`.
template <class Condition, std::invocable Body>
void loop(const Condition& condition, Body&& body) {
  constexpr bool is_variable = std::same_as<Condition, Variable<detail::ElementOf<Condition>>>;
  detail::require_condition<true, is_variable || std::invocable<const Condition&>>();
  detail::record_marker(detail::Opcode::begin_loop);
  if constexpr (is_variable) detail::record_condition(detail::Opcode::exit_unless, condition);
  else if constexpr (std::invocable<const Condition&>)
    detail::record_condition(detail::Opcode::exit_unless, condition());
  body();
  detail::record_marker(detail::Opcode::end);
}

/// `for (i = first; i < last; i += step) body(i);` The bounds are read once, and the step must be positive.
template <detail::Number First, detail::Number Last, detail::Number Step, class Body>
void loop(const First& first, const Last& last, const Step& step, Body&& body) {
  constexpr bool in_kernel = detail::suits_kernel<First> && detail::suits_kernel<Last> && detail::suits_kernel<Step>;
  detail::require_condition<in_kernel>();
  if constexpr (in_kernel) {
    using Counter = Value<detail::Promoted<detail::Common<First, Last, Step>>, detail::InKernel>;
    const Counter end = last;
    const Counter stride = step;
    auto counter = var(Counter(first));
    // A counter that starts at zero or above stays there, or the loop ends. Told so, the compiler drops bounds checks.
    const auto starts_negative = counter < c<0>;
    const auto keeps_sign = [&] { return starts_negative || counter >= c<0>; };
    loop([&] { return counter < end; },
         [&] {
           detail::record_condition(detail::Opcode::assume, keeps_sign());
           body(counter.load());
           counter += stride;
           detail::record_condition(detail::Opcode::exit_unless, keeps_sign());
         });
  }
}

template <detail::Number First, detail::Number Last, class Body>
void loop(const First& first, const Last& last, Body&& body) {
  loop(first, last, c<1>, std::forward<Body>(body));
}

}  // namespace sweep
