#pragma once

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
void report() {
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
  static_assert(
      Mistake != no_start,
      "sweep: an exclusive scan needs a first value; pass sweep::init(value), or use sweep::monoid(f, identity)");
}

/// The first state of a scan that has no `init`; null where it is the first item.
template <class T, bool Exclusive, class Op>
NodePtr default_init(const Op& op) {
  if constexpr (Exclusive && requires { Op::template empty<T>(); })
    return scalar_expression<T>(Op::template empty<T>()).node();
  else if constexpr (HasIdentity<Op, T>) return scalar_expression<T>(op.template identity<T>()).node();
  else return nullptr;
}

template <class Rule, class... Xs>
auto scan_expression(Rule rule, NodePtr init, ScanOrder order, const Xs&... items) {
  using Result = ExpressionOver<typename Rule::State, Xs...>;
  static_assert(Result::rank == 1, "sweep: a scan takes rank 1; view the items with one extent");
  auto body = std::make_shared<ScanBodyOf<Rule, typename Xs::value_type...>>(std::move(rule));
  return Result(
      scan_node(layout_of<typename Rule::State>(), std::move(body), {items.node()...}, std::move(init), order));
}

template <class Named, bool Exclusive, AnyExpression X, class Op, class... Options>
auto scan_with(const X& x, const Op& op, const Options&... options) {
  using Item = typename X::value_type;
  using T = typename decltype(accumulator_type<Named, Op, Item>())::type;
  constexpr ScanMistake mistake = find_scan_mistake<Op, T, Item, Exclusive && !has_init<Options...>>();
  if constexpr (!std::is_void_v<Named>) require_element<Named>();
  require_scan_options<Options...>();
  report<mistake>();
  if constexpr (mistake == ScanMistake::no_mistake) {
    NodePtr init = has_init<Options...> ? init_node<T>(options...) : default_init<T, Exclusive>(op);
    return scan_expression(OperatorRule<Op, T>{op}, std::move(init), {Exclusive, is_reversed<Options...>}, x);
  } else {
    return ExpressionOver<T, X>();
  }
}

template <class Named, bool Exclusive, class Op, class... Options>
auto scan_stage(const Op& op, const Options&... options) {
  return Stage([op, options...](const auto& x) { return scan_with<Named, Exclusive>(single(x), op, options...); });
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
  return detail::scan_stage<Accumulator, false>(op, options...);
}

/// Item i is `op` over the items before i. The first is `init`, or the operator's identity.
template <class Accumulator = void, detail::Data X, class Op, class... Options>
auto exclusive_scan(const X& x, const Op& op, const Options&... options) {
  return detail::scan_with<Accumulator, true>(detail::single(x), op, options...);
}

template <class Accumulator = void, class Op, class... Options>
  requires(!detail::Data<Op>)
auto exclusive_scan(const Op& op, const Options&... options) {
  return detail::scan_stage<Accumulator, true>(op, options...);
}

}  // namespace sweep
