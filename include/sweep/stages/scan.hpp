#pragma once

#include "sweep/detail/scan_over.hpp"
#include "sweep/detail/scan_rules.hpp"
#include "sweep/stages/map.hpp"
#include "sweep/stages/options.hpp"

namespace sweep {
namespace detail {

template <class Op>
concept BuiltInOperator = std::derived_from<Op, NumberOperator>;

template <class Named, class Op, class Item>
constexpr auto accumulator_type() {
  if constexpr (!std::is_void_v<Named>) return std::type_identity<ElementOr<Named>>{};
  else if constexpr (BuiltInOperator<Op>) return std::type_identity<typename Op::template Accumulator<Item>>{};
  else return std::type_identity<Item>{};
}

enum class ScanMistake : std::uint8_t { no_mistake, items, built_in, untraceable, result, identity, no_start };

template <class Op, class T, class Item, bool NeedsIdentity>
constexpr ScanMistake find_scan_mistake() {
  using enum ScanMistake;
  using Argument = const Lifted<T, Traced>&;
  if constexpr (!same_structure<T, Item>()) return items;
  else if constexpr (BuiltInOperator<Op>) return Op::template accepts<T> ? no_mistake : built_in;
  else if constexpr (!Traceable<Op, T, T>) return untraceable;
  else if constexpr (!same_structure<T, Plain<std::decay_t<std::invoke_result_t<const Op&, Argument, Argument>>>>())
    return result;
  else if constexpr (HasIdentity<Op, T>)
    return same_structure<T, Plain<decltype(std::declval<Op>().template identity<T>())>>() ? no_mistake : identity;
  else return NeedsIdentity ? no_start : no_mistake;
}

template <ScanMistake Mistake>
constexpr void report() {
  using enum ScanMistake;
  require_traceable<Mistake != untraceable>();
  static_assert(Mistake != items,
                "sweep: the items do not convert to the accumulator; build it with sweep::make first");
  static_assert(
      Mistake != built_in,
      "sweep: this operator does not take this type: the bit operators take integers, log_add_exp floats, and "
      "none takes structs; convert with sweep::cast, or write a sweep::monoid");
  static_assert(Mistake != result, "sweep: an operator must return the type that it takes; build it with sweep::make");
  static_assert(Mistake != identity,
                "sweep: a monoid's identity must have the type of the scanned items; convert one of them");
  static_assert(Mistake != no_start,
                "sweep: an exclusive scan, or a reduction by offsets, needs a first value; pass sweep::init(value), or "
                "use sweep::monoid(f, identity)");
}

/// The first state of a scan that has no `init`; null where it is the first item.
template <class T, bool Exclusive, class Op>
NodePtr default_init(const Op& op) {
  if constexpr (Exclusive && requires { Op::template empty<T>(); })
    return scalar_expression<T>(Op::template empty<T>()).node();
  else if constexpr (HasIdentity<Op, T>) return scalar_expression<T>(op.template identity<T>()).node();
  else return nullptr;
}

template <class Named, class Op, class X>
using AccumulatorOf = typename decltype(accumulator_type<Named, Op, typename X::value_type>())::type;

/// Whether a scan by an operator can be built. If not, it has said why.
template <class Named, bool NeedsStart, class X, class Op, class... Options>
constexpr bool is_valid_scan() {
  using T = AccumulatorOf<Named, Op, X>;
  constexpr bool has_start =
      has_option<OptionKind::init, Options...> ||
      (has_option<OptionKind::carry, Options...> && !has_option<OptionKind::segments, Options...>);
  constexpr ScanMistake mistake = find_scan_mistake<Op, T, typename X::value_type, NeedsStart && !has_start>();
  if constexpr (!std::is_void_v<Named>) require_element<Named>();
  report<mistake>();
  if constexpr (mistake == ScanMistake::no_mistake) return ScanOver<T, X, Options...>::is_valid();
  else return false;
}

/// Where segments start from their first item, a carry goes into the item that continues it.
template <class Op, class T>
NodePtr continued_by(const Op& op, const Expression<bool>& continues, const Expression<T>& carry,
                     const Expression<T>& items) {
  return where(continues, cast<T>(map_expressions(op, carry, items)), items).node();
}

template <bool Exclusive, class Item, class T, class X, class Op, class... Options>
NodePtr operator_scan(const ScanOver<T, X, Options...>& form, const Op& op) {
  if constexpr (has_option<OptionKind::carry, Options...> && has_option<OptionKind::segments, Options...> &&
                !has_option<OptionKind::init, Options...> && !HasIdentity<Op, T>) {
    const NodePtr items =
        continued_by(op, form.continues(), typed<T>(form.carried()), cast<T>(typed<Item>(form.items[0])));
    return form.template scan<T>(OperatorRule<Op, T>{op}, {items}, nullptr, false);
  } else {
    return form.template scan<Item>(OperatorRule<Op, T>{op}, form.items, form.start(default_init<T, Exclusive>(op)),
                                    Exclusive);
  }
}

template <class Named, bool Exclusive, AnyExpression X, class Op, class... Options>
auto scan_with(const X& x, const Op& op, const Options&... options) {
  using Form = ScanOver<AccumulatorOf<Named, Op, X>, X, Options...>;
  if constexpr (is_valid_scan<Named, Exclusive, X, Op, Options...>())
    return typename Form::Result(operator_scan<Exclusive, typename X::value_type>(Form({x.node()}, options...), op));
  else return typename Form::Result();
}

}  // namespace detail

/// Item i is `op` over the items up to and including i. `scan<T>` accumulates in T.
template <class Accumulator = void, detail::Data X, class Op, class... Options>
auto scan(const X& x, const Op& op, const Options&... options) {
  return detail::scan_with<Accumulator, false>(detail::single(x), op, options...);
}

template <class Accumulator = void, class Op, class... Options>
  requires(!detail::Data<Op>)
auto scan(const Op& op, const Options&... options) {
  return Stage([op, options...](const auto& x) { return scan<Accumulator>(x, op, options...); });
}

/// Item i is `op` over the items before i. The first is `init`, or the operator's identity.
template <class Accumulator = void, detail::Data X, class Op, class... Options>
auto exclusive_scan(const X& x, const Op& op, const Options&... options) {
  return detail::scan_with<Accumulator, true>(detail::single(x), op, options...);
}

template <class Accumulator = void, class Op, class... Options>
  requires(!detail::Data<Op>)
auto exclusive_scan(const Op& op, const Options&... options) {
  return Stage([op, options...](const auto& x) { return exclusive_scan<Accumulator>(x, op, options...); });
}

}  // namespace sweep
