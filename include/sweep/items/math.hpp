// <cmath>'s functions on expressions, traced values and plain numbers. As there, integers are computed as double.
#pragma once

#include <cmath>

#include "sweep/detail/elementwise.hpp"

namespace sweep {
namespace detail {

template <class... Xs>
using Real = std::conditional_t<Floating<Common<Xs...>>, Common<Xs...>, double>;

}  // namespace detail

#define SWEEP_MATH(function, arity)                                                   \
  SWEEP_PRIMITIVE(std, function, false)                                               \
  template <detail::Number... Xs>                                                     \
    requires(sizeof...(Xs) == (arity))                                                \
  auto function(const Xs&... xs) {                                                    \
    return detail::call_on<detail::primitives::function, detail::Real<Xs...>>(xs...); \
  }

#define SWEEP_MATH_TEST(function)                                                   \
  SWEEP_PRIMITIVE(std, function, false)                                             \
  template <detail::Number X>                                                       \
  auto function(const X& x) {                                                       \
    return detail::call_on<detail::primitives::function, detail::Real<X>, bool>(x); \
  }

// clang-format off
SWEEP_MATH(sqrt, 1)   SWEEP_MATH(cbrt, 1)   SWEEP_MATH(pow, 2)    SWEEP_MATH(hypot, 2)
SWEEP_MATH(exp, 1)    SWEEP_MATH(exp2, 1)   SWEEP_MATH(expm1, 1)
SWEEP_MATH(log, 1)    SWEEP_MATH(log2, 1)   SWEEP_MATH(log10, 1)  SWEEP_MATH(log1p, 1)
SWEEP_MATH(sin, 1)    SWEEP_MATH(cos, 1)    SWEEP_MATH(tan, 1)
SWEEP_MATH(asin, 1)   SWEEP_MATH(acos, 1)   SWEEP_MATH(atan, 1)   SWEEP_MATH(atan2, 2)
SWEEP_MATH(sinh, 1)   SWEEP_MATH(cosh, 1)   SWEEP_MATH(tanh, 1)
SWEEP_MATH(asinh, 1)  SWEEP_MATH(acosh, 1)  SWEEP_MATH(atanh, 1)
SWEEP_MATH(erf, 1)    SWEEP_MATH(erfc, 1)   SWEEP_MATH(tgamma, 1) SWEEP_MATH(lgamma, 1)
SWEEP_MATH(floor, 1)  SWEEP_MATH(ceil, 1)   SWEEP_MATH(trunc, 1)  SWEEP_MATH(round, 1)
SWEEP_MATH(rint, 1)   SWEEP_MATH(nearbyint, 1)
SWEEP_MATH(fabs, 1)   SWEEP_MATH(fmod, 2)   SWEEP_MATH(remainder, 2)  SWEEP_MATH(copysign, 2)
SWEEP_MATH(fmin, 2)   SWEEP_MATH(fmax, 2)   SWEEP_MATH(fdim, 2)       SWEEP_MATH(fma, 3)
SWEEP_MATH_TEST(isnan)  SWEEP_MATH_TEST(isinf)  SWEEP_MATH_TEST(isfinite)  SWEEP_MATH_TEST(signbit)

SWEEP_PRIMITIVE(arithmetic, absolute, false)
SWEEP_PRIMITIVE(arithmetic, smaller, false)
SWEEP_PRIMITIVE(arithmetic, larger, false)
// clang-format on

#undef SWEEP_MATH_TEST
#undef SWEEP_MATH

                                                    template <detail::Number X>
                                                    auto abs(const X& x) {
  return detail::call_on<detail::primitives::absolute, detail::Promoted<detail::ElementOf<X>>>(x);
}

/// NaN if either side is NaN, unlike `fmin`.
template <detail::Number A, detail::Number B>
auto min(const A& a, const B& b) {
  return detail::call_on<detail::primitives::smaller, detail::Common<A, B>>(a, b);
}

/// NaN if either side is NaN, unlike `fmax`.
template <detail::Number A, detail::Number B>
auto max(const A& a, const B& b) {
  return detail::call_on<detail::primitives::larger, detail::Common<A, B>>(a, b);
}

template <detail::Number X, detail::Number Low, detail::Number High>
auto clamp(const X& x, const Low& low, const High& high) {
  return sweep::min(sweep::max(x, low), high);
}

}  // namespace sweep
