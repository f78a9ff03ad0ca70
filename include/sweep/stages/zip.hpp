#pragma once

#include <tuple>

#include "sweep/data/from.hpp"
#include "sweep/expression.hpp"

namespace sweep {
namespace detail {

template <std::copy_constructible... Xs>
class SideBySide {
 public:
  explicit SideBySide(Xs... xs) : parts_(std::move(xs)...) {}

  [[nodiscard]] const std::tuple<Xs...>& parts() const { return parts_; }

  /// For a structured binding.
  template <std::size_t I>
  [[nodiscard]] auto get() const {
    return std::get<I>(parts_);
  }

 private:
  std::tuple<Xs...> parts_;
};

}  // namespace detail

/// Several expressions side by side: the arguments of one `map`, or the results of one pass.
template <AnyExpression... Xs>
class Zip : public detail::SideBySide<Xs...> {
 public:
  explicit Zip(Xs... xs) : detail::SideBySide<Xs...>(std::move(xs)...) {}
};

template <AnyExpression X, AnyExpression... Xs>
Zip<X, Xs...> zip(const X& x, const Xs&... xs) {
  return Zip<X, Xs...>(x, xs...);
}

namespace detail {

template <class X>
inline constexpr bool is_zip = false;
template <class... Xs>
inline constexpr bool is_zip<Zip<Xs...>> = true;

/// What a stage's first argument can be. A bare host range counts only so that the error can name `from`.
template <class X>
concept Data = AnyExpression<X> || is_zip<X> || AnySharded<X> || HostRange<const X>;

template <class X>
void require_data() {
  require_unsharded<!AnySharded<X>>();
  static_assert(AnyExpression<X> || is_zip<X> || AnySharded<X>,
                "sweep: a stage takes an expression, an array or a view; wrap host data in sweep::from(range)");
}

/// Calls `f` with the parts of a zip, or with a lone expression.
template <class X, class F>
auto unpack(const X& x, const F& f) {
  require_data<X>();
  if constexpr (is_zip<X>) return std::apply(f, x.parts());
  else if constexpr (AnyExpression<X>) return f(x);
  else if constexpr (HostRange<const X>) return f(from(x));
  else if constexpr (AnySharded<X> && requires { X::rank; }) return f(Expression<typename X::value_type, X::rank>());
  else return f(Expression<int>());
}

/// Applies `f` to each part of a zip, or to a lone expression.
template <class X, class F>
auto each_part(const X& x, const F& f) {
  return unpack(x, [&](const auto&... parts) {
    if constexpr (is_zip<X>) return zip(f(parts)...);
    else return f(parts...);
  });
}

/// The parts of several zips or expressions, as one zip.
template <class... Xs>
auto joined(const Xs&... xs) {
  const auto parts_of = [](const auto& x) {
    return unpack(x, [](const auto&... parts) { return std::tuple(parts...); });
  };
  return std::apply([](const auto&... parts) { return zip(parts...); }, std::tuple_cat(parts_of(xs)...));
}

template <bool IsSingle>
void require_single() {
  static_assert(IsSingle, "sweep: this stage takes one expression; join the parts with sweep::make<Struct>(fields...)");
}

/// The lone expression that a scan takes.
template <class X>
auto single(const X& x) {
  require_single<!is_zip<X>>();
  return unpack(x, [](const auto& first, const auto&...) { return first; });
}

/// The same for an operand that may also be a plain value.
template <class X>
auto operand_of(const X& x) {
  if constexpr (Data<X> && !Element<X>) return single(x);
  else return x;
}

}  // namespace detail
}  // namespace sweep

template <class... Xs>
struct std::tuple_size<sweep::Zip<Xs...>> : std::tuple_size<std::tuple<Xs...>> {};

template <std::size_t I, class... Xs>
struct std::tuple_element<I, sweep::Zip<Xs...>> : std::tuple_element<I, std::tuple<Xs...>> {};
