// The operators of a scan. Each is called with (earlier, later), and must be associative.
#pragma once

#include <limits>

#include "sweep/items/math.hpp"
#include "sweep/items/operators.hpp"

namespace sweep {
namespace detail {

/// What sums and products of T are kept in.
template <class T>
using Widened =
    std::conditional_t<Integer<T>, std::conditional_t<std::is_unsigned_v<T> && sizeof(T) == 8, T, std::int64_t>,
                       std::conditional_t<arithmetic::is_short_float<T>, float, T>>;

template <class T, bool Highest>
Constant<T> extreme_of() {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if constexpr (Floating<T>) return constant(arithmetic::convert<T>(Highest ? infinity : -infinity));
  else return constant(Highest ? std::numeric_limits<T>::max() : std::numeric_limits<T>::min());
}

/// The built-in operators differ from these defaults only where they say so.
struct NumberOperator {
  template <class T>
  using Accumulator = T;

  template <class T>
  static constexpr bool accepts = Scalar<T>;
};

struct BitOperator : NumberOperator {
  template <class T>
  static constexpr bool accepts = Integer<T>;
};

}  // namespace detail

struct Plus : detail::NumberOperator {
  template <class T>
  using Accumulator = detail::Widened<T>;

  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const { return a + b; }

  /// -0.0 alone leaves every float as it is.
  template <class T>
  static auto identity() {
    return constant(cast<T>(-0.0));
  }

  template <class T>
  static auto empty() {
    return constant(T{});
  }
};

struct Times : detail::NumberOperator {
  template <class T>
  using Accumulator = detail::Widened<T>;

  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const { return a * b; }

  template <class T>
  static auto identity() {
    return constant(cast<T>(1));
  }
};

template <bool Largest>
struct Extreme : detail::NumberOperator {
  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const {
    if constexpr (Largest) return sweep::max(a, b);
    else return sweep::min(a, b);
  }

  template <class T>
  static auto identity() {
    return detail::extreme_of<T, !Largest>();
  }
};

struct BitAnd : detail::BitOperator {
  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const { return a & b; }

  template <class T>
  static auto identity() {
    return constant(cast<T>(-1));
  }
};

struct BitOr : detail::BitOperator {
  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const { return a | b; }

  template <class T>
  static auto identity() {
    return constant(T{});
  }
};

struct BitXor : BitOr {
  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const { return a ^ b; }
};

/// log(exp(a) + exp(b)), without overflow.
struct LogAddExp : Extreme<true> {
  template <class T>
  using Accumulator = std::conditional_t<Integer<T>, double, detail::Widened<T>>;

  template <class T>
  static constexpr bool accepts = Floating<T>;

  auto operator()(const detail::Number auto& a, const detail::Number auto& b) const {
    const auto high = sweep::max(a, b);
    const auto gap = -sweep::abs(a - b);
    return where(sweep::isfinite(gap), high + sweep::log1p(sweep::exp(gap)), high);
  }
};

inline constexpr Plus plus{};
inline constexpr Times times{};
inline constexpr Extreme<false> minimum{};
inline constexpr Extreme<true> maximum{};
inline constexpr BitAnd bit_and{};
inline constexpr BitOr bit_or{};
inline constexpr BitXor bit_xor{};
inline constexpr LogAddExp log_add_exp{};

/// A user's operator, with the element that changes nothing on either side of it.
template <class F, class Identity>
class Monoid {
 public:
  constexpr Monoid(F f, Identity identity) : f_(std::move(f)), identity_(identity) {}

  template <class A, class B>
    requires std::invocable<const F&, const A&, const B&>
  auto operator()(const A& a, const B& b) const {
    return f_(a, b);
  }

  template <class T>
  [[nodiscard]] Identity identity() const {
    if constexpr (Integer<T>) {
      // -1 is a fair way to write all bits set, but no other change of value leaves an identity.
      const auto given = cast<double>(identity_);
      if (cast<double>(cast<T>(identity_)) != given && given != -1 && !std::isinf(given))
        throw Error("a monoid's identity does not fit the scan's accumulator; name a wider one with scan<T>");
    }
    return identity_;
  }

 private:
  F f_;
  Identity identity_;
};

template <class F, class Identity>
constexpr Monoid<F, Identity> monoid(F f, Identity identity) {
  return {std::move(f), identity};
}

}  // namespace sweep
