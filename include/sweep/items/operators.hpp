// C++'s operators, with its promotions, on expressions and traced values. arithmetic.hpp defines their edge cases.
#pragma once

#include "sweep/items/cast.hpp"
#include "sweep/items/where.hpp"

namespace sweep {
namespace detail {

// At least one operand is ours, so that plain numbers keep the language's own operators.
template <class... Xs>
concept OperatorOperands = ((Lazy<Xs> || AnyConstant<Xs>) || ...) && (Number<Xs> && ...);

template <class... Xs>
void require_integers() {
  static_assert((Integer<Xs> && ...),
                "sweep: %, ~, &, |, ^, << and >> take integers; write sweep::fmod, or convert with sweep::cast");
}

template <class T>
using IntegerOr = std::conditional_t<Integer<T>, Promoted<T>, int>;

}  // namespace detail

#define SWEEP_BINARY_OPERATOR(symbol, ...)       \
  template <class A, class B>                    \
    requires detail::OperatorOperands<A, B>      \
  auto operator symbol(const A& a, const B& b) { \
    __VA_ARGS__;                                 \
  }

#define SWEEP_COMPOUND_OPERATOR(symbol)                                                       \
  template <class Place, detail::Number B>                                                    \
    requires detail::Loadable<std::remove_cvref_t<Place>>                                     \
  void operator symbol##=(Place&& a, const B& b) {                                            \
    std::forward<Place>(a) = cast<detail::ElementOf<std::remove_cvref_t<Place>>>(a symbol b); \
  }                                                                                           \
  template <class T, class Mode, detail::Number B>                                            \
  Value<T, Mode>& operator symbol##=(Value<T, Mode>& a, const B & b) {                        \
    return a = a symbol b;                                                                    \
  }                                                                                           \
  template <class T, int Rank, std::size_t Widest, detail::Number B>                          \
  auto& operator symbol##=(Expression<T, Rank, Widest>& a, const B & b) {                     \
    return a = cast<T>(a symbol b);                                                           \
  }

#define SWEEP_ARITHMETIC(symbol, function, is_division)                                                           \
  SWEEP_PRIMITIVE(arithmetic, function, is_division)                                                              \
  SWEEP_BINARY_OPERATOR(                                                                                          \
      symbol, return detail::call_on<detail::primitives::function, detail::Promoted<detail::Common<A, B>>>(a, b)) \
  SWEEP_COMPOUND_OPERATOR(symbol)

#define SWEEP_INTEGER_ARITHMETIC(symbol, function, is_division)                                           \
  SWEEP_PRIMITIVE(arithmetic, function, is_division)                                                      \
  SWEEP_BINARY_OPERATOR(symbol, using T = detail::Common<A, B>; detail::require_integers<T>();            \
                        return detail::call_on<detail::primitives::function, detail::IntegerOr<T>>(a, b)) \
  SWEEP_COMPOUND_OPERATOR(symbol)

#define SWEEP_SHIFT(symbol, function)                                                                              \
  SWEEP_PRIMITIVE(arithmetic, function, false)                                                                     \
  SWEEP_BINARY_OPERATOR(symbol, using T = detail::IntegerOr<detail::ElementOf<A>>;                                 \
                        using Count = detail::IntegerOr<detail::ElementOf<B>>;                                     \
                        detail::require_integers<detail::Common<A, B>>();                                          \
                        return detail::elementwise<detail::Call<detail::primitives::function, T>, T, Count>(a, b)) \
  SWEEP_COMPOUND_OPERATOR(symbol)

#define SWEEP_COMPARISON(symbol, function)     \
  SWEEP_PRIMITIVE(arithmetic, function, false) \
  SWEEP_BINARY_OPERATOR(symbol, return detail::call_on<detail::primitives::function, detail::Common<A, B>, bool>(a, b))

SWEEP_ARITHMETIC(+, add, false)
SWEEP_ARITHMETIC(-, subtract, false)
SWEEP_ARITHMETIC(*, multiply, false)
SWEEP_ARITHMETIC(/, divide, true)
SWEEP_INTEGER_ARITHMETIC(%, modulo, true)
SWEEP_INTEGER_ARITHMETIC(&, and_bits, false)
SWEEP_INTEGER_ARITHMETIC(|, or_bits, false)
SWEEP_INTEGER_ARITHMETIC(^, xor_bits, false)
SWEEP_SHIFT(<<, shift_left)
SWEEP_SHIFT(>>, shift_right)
SWEEP_COMPARISON(==, equal)
SWEEP_COMPARISON(!=, not_equal)
SWEEP_COMPARISON(<, less)
SWEEP_COMPARISON(<=, less_equal)
SWEEP_COMPARISON(>, greater)
SWEEP_COMPARISON(>=, greater_equal)

// Selections, so that the left side can discard a fault on the right.
SWEEP_BINARY_OPERATOR(&&, return detail::elementwise<detail::Select, bool, bool, bool>(a, b, c<false>))
SWEEP_BINARY_OPERATOR(||, return detail::elementwise<detail::Select, bool, bool, bool>(a, c<true>, b))

#undef SWEEP_COMPARISON
#undef SWEEP_SHIFT
#undef SWEEP_INTEGER_ARITHMETIC
#undef SWEEP_ARITHMETIC
#undef SWEEP_COMPOUND_OPERATOR
#undef SWEEP_BINARY_OPERATOR

SWEEP_PRIMITIVE(arithmetic, negate, false)
SWEEP_PRIMITIVE(arithmetic, flip_bits, false)

template <detail::OperatorOperands X>
auto operator+(const X& x) {
  return cast<detail::Promoted<detail::ElementOf<X>>>(x);
}

template <detail::OperatorOperands X>
auto operator-(const X& x) {
  return detail::call_on<detail::primitives::negate, detail::Promoted<detail::ElementOf<X>>>(x);
}

template <detail::OperatorOperands X>
auto operator~(const X& x) {
  detail::require_integers<detail::ElementOf<X>>();
  return detail::call_on<detail::primitives::flip_bits, detail::IntegerOr<detail::ElementOf<X>>>(x);
}

template <detail::OperatorOperands X>
auto operator!(const X& x) {
  return detail::call_on<detail::primitives::equal, bool>(x, c<false>);
}

}  // namespace sweep
