#pragma once

#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail {

/// Whether an item is fewer than `distance` places from that end of its line, or of its segment.
template <class Form>
Expression<bool> is_near(End end, std::uint64_t distance, const Form& form, const NodePtr& frame) {
  NodePtr heads;
  if constexpr (Form::has_segments) heads = form.boundaries(end).node();
  if (distance == 1) return typed<bool>(heads ? heads : edge_node(frame, Form::axis, end));
  return cast<std::uint64_t>(typed<std::int64_t>(distance_node(frame, Form::axis, end, heads))) < distance;
}

/// If not, it has said why.
template <class X, class Fill, class... Options>
constexpr bool is_valid_shift() {
  using T = typename X::value_type;
  constexpr bool has_state = has_option<OptionKind::init, Options...> || has_option<OptionKind::carry, Options...>;
  constexpr bool fills = same_structure<T, ElementOf<Fill>>();
  static_assert(!has_state, "sweep: shift has no state; pass the value as its fill");
  static_assert(fills, "sweep: shift's fill must convert to the items; pass a value of their type");
  require_equal_ranks<rank_of<Fill> == 0 || rank_of<Fill> == X::rank>();
  return !has_state && fills && ScanOver<T, X, Options...>::is_valid();
}

template <class X, class Fill, class... Options>
auto shift_with(const X& x, std::int64_t k, const Fill& fill, const Options&... options) {
  using T = typename X::value_type;
  using Form = ScanOver<T, X, Options...>;
  if constexpr (is_valid_shift<X, Fill, Options...>()) {
    const Form form({x.node()}, options...);
    const NodePtr frame = Form::has_segments ? form.frame : form.items[0];
    const NodePtr items = spread_over(frame, form.items[0]);
    if (k == 0) return typename Form::Result(items);

    const End end = (k > 0) != Form::reverse ? End::first : End::last;
    const Along along(items->shape, Form::axis);
    const std::uint64_t distance = k > 0 ? static_cast<std::uint64_t>(k) : 0 - static_cast<std::uint64_t>(k);
    const std::int64_t places =
        distance < static_cast<std::uint64_t>(along.extent) ? static_cast<std::int64_t>(distance) * along.stride : 0;
    const auto moved = distance == 1
                           ? next_towards<T>(end, items, Form::axis)
                           : typed<T>(neighbour_node(items, end == End::first ? -places : places, items->shape));
    return
        typename Form::Result(where(is_near(end, distance, form, frame), typed<T>(first_state<T>(fill)), moved).node());
  } else {
    return typename Form::Result();
  }
}

}  // namespace detail

/// Item i is `x[i - k]`, or `fill` where that lies outside the item's line or segment. `reverse` negates k.
template <detail::Data X, detail::Operand Fill, class... Options>
auto shift(const X& x, std::int64_t k, const Fill& fill, const Options&... options) {
  return detail::shift_with(detail::single(x), k, fill, options...);
}

template <detail::Operand Fill, class... Options>
auto shift(std::int64_t k, const Fill& fill, const Options&... options) {
  return Stage([k, fill, options...](const auto& x) { return shift(x, k, fill, options...); });
}

}  // namespace sweep
