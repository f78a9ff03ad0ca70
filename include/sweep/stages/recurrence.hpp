#pragma once

#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail {

/// A stretch of a recurrence, as the map `h -> gain * h + offset`.
template <class T>
struct AffineMap {
  T gain;
  T offset;
};

template <class T>
struct RecurrenceRule {
  using State = T;
  using Carry = AffineMap<T>;
  static constexpr Literals literals = Literals::compiled_in;

  auto advance(const auto& h, const auto& a, const auto& b) const { return cast<T>(a) * h + cast<T>(b); }
  auto enter(const auto& a, const auto& b) const { return make<Carry>(a, b); }
  auto restart(const auto& h) const { return make<Carry>(0, h); }
  auto finish(const auto& carry) const { return carry.offset; }
  auto neutral() const { return constant(Carry{cast<T>(1), cast<T>(-0.0)}); }

  // A product of many gains can overflow or underflow where the loop would not. The state then outranks it: zero
  // stays zero, and infinity stays infinity.
  auto resume(const auto& h, const auto& carry) const {
    if constexpr (Floating<T>) return product_or(h * sweep::copysign(1, carry.gain), h, carry.gain) + carry.offset;
    else return h * carry.gain + carry.offset;
  }

  auto join(const auto& earlier, const auto& later) const {
    if constexpr (Floating<T>)
      return make<Carry>(product_or(0, earlier.gain, later.gain), resume(earlier.offset, later));
    else return make<Carry>(earlier.gain * later.gain, resume(earlier.offset, later));
  }

 private:
  // x * y, or `fallback` where that is zero times infinity.
  static auto product_or(const auto& fallback, const auto& x, const auto& y) {
    const auto product = x * y;
    return where(product != product && x == x && y == y, fallback, product);
  }
};

template <class Named, class A, class B, class... Options>
auto recurrence_with(const A& a, const B& b, const Options&... options) {
  constexpr bool numbers = Number<A> && Number<B> && (std::is_void_v<Named> || Scalar<Named>);
  static_assert(numbers, "sweep: a recurrence takes numbers; for structs, write a sweep::monoid and scan with it");
  if constexpr (numbers) {
    using T = std::conditional_t<std::is_void_v<Named>, Widened<Common<A, B>>, Named>;
    const auto gains = as_expression<T>(a);
    const auto terms = as_expression<T>(b);
    using Gains = decltype(gains);
    using Terms = decltype(terms);
    using Form = ScanOver<T, ExpressionOver<T, Gains, Terms>, Options...>;
    require_equal_ranks<Gains::rank == 0 || Terms::rank == 0 || Gains::rank == Terms::rank>();
    if constexpr (Form::is_valid()) {
      const Form form({gains.node(), terms.node()}, options...);
      return typename Form::Result(form.template scan<typename Gains::value_type, typename Terms::value_type>(
          RecurrenceRule<T>{}, form.items, form.start(scalar_expression<T>(c<0>).node()), false));
    } else {
      return typename Form::Result();
    }
  } else {
    return Expression<int>();
  }
}

}  // namespace detail

/// `h = a * h + b` at each item, from `init` or 0. Either of `a` and `b` may be one number.
template <class Accumulator = void, class A, detail::NoScanOption B, class... Options>
auto recurrence(const A& a, const B& b, const Options&... options) {
  return detail::recurrence_with<Accumulator>(detail::operand_of(a), detail::operand_of(b), options...);
}

/// The piped value is `b`.
template <class Accumulator = void, class A, detail::ScanOption... Options>
auto recurrence(const A& a, const Options&... options) {
  return Stage([a, options...](const auto& b) { return recurrence<Accumulator>(a, b, options...); });
}

}  // namespace sweep
