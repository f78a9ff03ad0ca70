// Items from beyond the ends of a shard. `axis` is 0 or `all_axes`, and a row is one step along it.
#pragma once

#include "sweep/items/at.hpp"
#include "sweep/mpi/count.hpp"
#include "sweep/stages/shift.hpp"

namespace sweep::detail::shards {

inline End opposite(End end) { return end == End::first ? End::last : End::first; }

inline Shape row_shape(const NodePtr& items, int axis) {
  return axis == all_axes ? Shape() : items->shape.with_extent(0, 1);
}

inline Expression<std::int64_t> distance_to(End end, const NodePtr& items, int axis) {
  return typed<std::int64_t>(distance_node(items, axis, end));
}

/// The rows at one end of a shard: at most `1 + reach`, and of no meaning past its count.
inline Field rows_at(End end, std::int64_t reach, const NodePtr& items, int axis) {
  if (items->shape.size() == 0) return {};
  // A loop can keep one end without storing the rest. Of a filter's items it knows only the last.
  if (reach == 0 && (items->data_dependent ? end == End::last : items->loop != Node::Loop::no_loop))
    return Field::of(ends_node(items, axis, end, zero_like(items)));
  const std::int64_t extent = Along(items->shape, axis).extent;
  const std::int64_t rows = std::min(reach, extent - 1) + 1;
  if (items->data_dependent)
    return Field::of(filter_node(items, (distance_to(end, items, axis) <= reach).node()), rows);
  return Field::of(
      slice_node(axis == all_axes ? flattened(items) : items, end == End::first ? 0 : extent - rows, rows));
}

/// At most `1 + reach` rows from the ranks towards one end, the nearest first.
inline Bytes rows_beyond(End end, std::int64_t reach, const NodePtr& items, int axis, const Received& received) {
  const std::size_t item_bytes = items->element->size;
  const std::size_t row_bytes = row_shape(items, axis).size() * item_bytes;
  const std::span<const Message> ranks = received.towards(end);
  Bytes rows;
  for (std::size_t k = 0; k < ranks.size(); ++k) {
    const Message& message = ranks[end == End::last ? k : ranks.size() - 1 - k];
    const std::size_t sent = std::min(message[1].size(), value_of<std::size_t>(message[0]) * item_bytes);
    for (std::size_t taken = 0; taken + row_bytes <= sent && std::cmp_less_equal(rows.size() / row_bytes, reach);
         taken += row_bytes)
      append(rows, std::span(message[1]).subspan(end == End::last ? taken : sent - taken - row_bytes, row_bytes));
  }
  return rows;
}

/// For each item near that end, the one `1 + reach` rows further on, or `fill` where no rank has it.
template <Element T>
NodePtr from_beyond(End end, std::int64_t reach, const NodePtr& items, int axis, Bytes rows, const NodePtr& fill) {
  if (rows.empty()) return fill;
  const Shape row = row_shape(items, axis);
  if (reach == 0) return host_node(items->element, std::move(rows), row);
  const auto size = static_cast<std::int64_t>(rows.size() / sizeof(T));
  const auto table = typed<T>(host_node(items->element, std::move(rows), Shape::of(size)));
  const auto wanted = reach - distance_to(end, items, axis);
  Expression<std::int64_t> place = wanted;
  if (axis != all_axes)
    place = place * row.size() + typed<std::int64_t>(strided_iota_node(row, row.row_major_strides()));
  return where(wanted < size / row.size(), at(table, place), typed<T>(fill)).node();
}

/// Each item is the one `1 + reach` rows towards that end, or `fill` if there is none. A null `fill` is any value.
template <Element T>
RecipePtr shifted(End end, std::int64_t reach, const RecipePtr& items, int axis, const RecipePtr& fill) {
  const auto offer = [=](const Built& built) {
    return std::vector{Field::count_of(built[items]), rows_at(opposite(end), reach, built[items], axis)};
  };
  const auto build = [=](const Built& built, const Received& received) {
    NodePtr own = built[items];
    if (own->shape.size() == 0) return own;
    const NodePtr beyond = from_beyond<T>(end, reach, own, axis, rows_beyond(end, reach, own, axis, received),
                                          fill ? built[fill] : zero_like(own));
    const std::int64_t k = end == End::first ? reach + 1 : -reach - 1;
    if (axis == all_axes) return shift_with(typed<T>(own), k, typed<T>(beyond)).node();
    return shift_with(Expression<T, 2>(own), k, Expression<T, 2>(beyond), Axis<0>{}).node();
  };
  return exchange_recipe({items, fill}, true, offer, build);
}

/// Whether an item is at that end of its line over all ranks.
inline RecipePtr outer_edge(End end, const RecipePtr& frame, int axis) {
  return from_counts(frame, true, [=](const Built& built, const Received& received) {
    return (typed<bool>(edge_node(built[frame], axis, end)) && items_of(received.towards(end)) == 0).node();
  });
}

}  // namespace sweep::detail::shards
