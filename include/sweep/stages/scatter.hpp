#pragma once

#include "sweep/detail/native_atomic.hpp"
#include "sweep/stages/reduce.hpp"

namespace sweep {
namespace detail {

template <class Place, class T>
struct Placed {
  Place place;
  T item;
};

template <class T, class Op>
std::shared_ptr<const MapBody> combiner(const Op& op) {
  return std::make_shared<MapBodyOf<Op, T, T, T>>(op);
}

/// For an operator whose order matters: sorts the items by place, and joins each run with the base's item.
template <class Place, class T, class Op>
NodePtr scatter_in_order(const NodePtr& base, const NodePtr& places, const NodePtr& items, const Op& op) {
  using Pair = Placed<Place, T>;
  const auto sorted = typed<Pair>(
      sort_node(flattened(make<Pair>(typed<std::int64_t>(places), typed<T>(items)).node()), base->shape.size()));
  const auto keys = map(sorted, [](const auto& pair) { return pair.place; });
  const NodePtr tails = by_key(keys).boundaries(keys.node(), all_axes, End::last).node();
  const auto runs = scan<T>(map(sorted, [](const auto& pair) { return pair.item; }), op, by_key(keys));
  const auto targets = typed<Place>(filter_node(keys.node(), tails));
  return scatter_node(base, targets.node(), filter_node(runs.node(), tails), combiner<T>(op), distinct_places);
}

/// For an operator whose order does not matter. Many items would queue for the places of a small base, so they go to
/// several blank copies of it, which are then joined.
template <class T, class Op>
NodePtr scatter_in_any_order(const NodePtr& base, const NodePtr& places, const NodePtr& items, const Op& op) {
  constexpr Name native = native_atomic<Op, T>();
  constexpr Name atomic = native[0] != '\0' ? native : Name{"atomic_update"};
  NodePtr on_gpu;
  if (const Copies copies = copies_for(base->shape, places); copies.places) {
    const NodePtr blank = full_node(default_init<T, true>(op), copies.shape);
    const Expression<T, 2> parts(scatter_node(blank, copies.places, items, combiner<T>(op), atomic));
    on_gpu = map_node(layout_of<T>(), combiner<T>(op),
                      {base, reshape_node(reduce<T>(parts, op, axis<0>).node(), base->shape)});
  }
  return scatter_node(base, places, items, combiner<T>(op), atomic, std::move(on_gpu));
}

template <class T, class Op>
NodePtr scattered(const NodePtr& base, const NodePtr& places, const NodePtr& items, const Op& op) {
  if constexpr (BuiltInOperator<Op> && Integer<T>) {
    return scatter_in_any_order<T>(base, places, items, op);
  } else if constexpr (std::same_as<Op, Later>) {
    // The items become a table, so a length that depends on the data has to meet the places here.
    const auto first = [](const auto& place, const auto& /*item*/) { return place; };
    const NodePtr each = items->data_dependent || places->data_dependent
                             ? map_expressions(first, typed<std::int64_t>(places), typed<T>(items)).node()
                             : places;
    const auto writers = typed<std::int64_t>(last_writers_node(base->shape, each));

    const Expression<T> written = items->is_single() ? typed<T>(reshape_node(items, Shape()))
                                                     : at(typed<T>(flattened(spread_over(places, items))), writers);
    return scatter_node(base, places, items, combiner<T>(op), {},
                        where(writers >= c<0>, written, typed<T>(base)).node());
  } else {
    const bool is_small = base->shape.size() <= std::int64_t{1} << 32;
    return scatter_node(base, places, items, combiner<T>(op), {},
                        is_small ? scatter_in_order<std::uint32_t, T>(base, places, items, op)
                                 : scatter_in_order<std::uint64_t, T>(base, places, items, op));
  }
}

template <class X>
concept Scatterable = Data<X> || Operand<X>;

}  // namespace detail

/// `base`, with each item of x combined into the place that its index names along an axis, as `op(place, item)` and in
/// the order of x. x is converted to the base's type, and may be one value. The other axes are as for `gather`.
template <detail::Scatterable X, detail::Data Indices, detail::Data Base, class Op, auto K = -1>
  requires(!detail::ScanOption<Op>)
auto scatter(const X& x, const Indices& indices, const Base& base, const Op& op, Axis<K> /*along*/ = {}) {
  using namespace detail;
  const auto targets = single(base);
  const auto given = single(indices);
  const auto items = operand_of(x);
  using Targets = decltype(targets);
  using Items = std::remove_const_t<decltype(items)>;
  using T = typename Targets::value_type;
  using Result = Expression<T, Targets::rank, largest_of(Targets::widest_input, widest_input_of<Items>)>;
  constexpr int along = resolve_axis<Targets::rank, Axis<K>>();
  constexpr int rank = along == all_axes ? largest_of(rank_of<Items>, decltype(given)::rank) : Targets::rank;
  constexpr ScanMistake mistake = find_scan_mistake<Op, T, ElementOf<Items>, false>();
  constexpr bool keeps_type = !AnyExpression<Items> || same_items<T, ElementOf<Items>>();
  static_assert(keeps_type, "sweep: scatter's items must have the base's element type; write sweep::cast<T>(x)");
  if constexpr (keeps_type) report<mistake>();
  require_equal_ranks<rank_of<Items> == 0 || rank_of<Items> == rank>();
  if constexpr (keeps_type && mistake == ScanMistake::no_mistake &&
                are_valid_indices<rank, along == all_axes ? 0 : along, decltype(given)>()) {
    const NodePtr& target = targets.node();
    const NodePtr values = first_state<T>(items);
    const NodePtr index = cast<std::int64_t>(given).node();
    const NodePtr places = places_node(target->known_shape(), spread_over(frame_of({index, values}), index), along);
    return Result(scattered<T>(target, places, values, op));
  } else {
    return Result();
  }
}

/// The last item with an index wins.
template <detail::Scatterable X, detail::Data Indices, detail::Data Base, auto K = -1>
auto scatter(const X& x, const Indices& indices, const Base& base, Axis<K> along = {}) {
  return scatter(x, indices, base, detail::Later{}, along);
}

template <detail::Data Indices, detail::Data Base, class... Rest>
  requires(!detail::Scatterable<Rest> && ...)
auto scatter(const Indices& indices, const Base& base, const Rest&... op_and_axis) {
  return Stage([indices, base, op_and_axis...](const auto& x) { return scatter(x, indices, base, op_and_axis...); });
}

}  // namespace sweep
