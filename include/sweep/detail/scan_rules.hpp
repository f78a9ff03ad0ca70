// How an operator becomes a scan: the functions of ScanCode, written once for both modes.
#pragma once

#include "sweep/items/make.hpp"
#include "sweep/monoid.hpp"

namespace sweep::detail {

template <class Op, class T>
concept HasIdentity = requires(const Op& op) { op.template identity<T>(); };

template <class F, class Identity>
inline constexpr Literals literals_of<Monoid<F, Identity>> = literals_of<F>;

/// The usual case: a stretch of items is summed up by the operator itself.
template <class Op, class T>
struct OperatorRule {
  using State = T;
  using Carry = T;
  static constexpr Literals literals = literals_of<Op>;
  static constexpr bool accumulates = std::same_as<Op, Plus>;

  Op op;

  auto advance(const auto& state, const auto& item) const { return op(state, cast<T>(item)); }
  auto enter(const auto& item) const { return cast<T>(item); }
  auto join(const auto& earlier, const auto& later) const { return op(earlier, later); }

  auto neutral() const
    requires HasIdentity<Op, T>
  {
    return op.template identity<T>();
  }
};

/// On the host, a sum of floats takes the library's loop.
inline bool library_loop(const OperatorRule<Plus, float>& /*rule*/, double& sum, float* results, int count,
                         const float* items) {
  return running_sum(sum, results, count, items);
}

/// Stands for `peak + log(sum)`.
template <class T>
struct ScaledSum {
  T peak;
  T sum;
};

/// Keeping the logarithm out of the carry saves one for each item.
template <std::floating_point T>
struct OperatorRule<LogAddExp, T> {
  using State = T;
  using Carry = ScaledSum<T>;
  static constexpr Literals literals = Literals::compiled_in;
  static constexpr bool accumulates = true;

  LogAddExp op;

  auto advance(const auto& state, const auto& item) const { return op(state, cast<T>(item)); }
  auto enter(const auto& item) const { return make<Carry>(item, 1); }
  auto restart(const auto& state) const { return enter(state); }
  auto finish(const auto& carry) const { return carry.peak + sweep::log(carry.sum); }
  auto resume(const auto& state, const auto& carry) const { return op(state, finish(carry)); }
  auto neutral() const { return constant(Carry{-std::numeric_limits<T>::infinity(), 0}); }

  auto join(const auto& earlier, const auto& later) const {
    const auto rises = later.peak > earlier.peak;
    const auto scale = sweep::exp(sweep::fmin(-sweep::abs(earlier.peak - later.peak), 0));  // equal infinities give 1
    return make<Carry>(sweep::max(earlier.peak, later.peak),
                       where(rises, earlier.sum, later.sum) * scale + where(rises, later.sum, earlier.sum));
  }
};

}  // namespace sweep::detail
