#pragma once

#include "sweep/stages/gather.hpp"
#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail {

/// The items with one more at that end of each line. An exclusive scan never shows its value.
template <class T, int Rank, int Axis>
NodePtr padded(const NodePtr& items, End end) {
  const auto posts = typed<std::int64_t>(fence_posts_node(items, Axis));
  const auto index = posts - (end == End::first ? 1 : 0);
  const auto length = typed<std::int64_t>(
      Axis == all_axes ? count_node(items) : scalar_expression<std::int64_t>(items->shape.extent(Axis)).node());
  const bool is_flat = Axis == all_axes && !items->data_dependent && items->shape.size() > 1;
  const NodePtr moved = is_flat ? neighbour_node(flattened(items), end == End::first ? -1 : 0, posts.node()->shape)
                                : gathered<T, Rank, Axis>(items, index.node());
  return where(index >= c<0> && index < length, typed<T>(moved), constant(T{})).node();
}

}  // namespace detail

/// Where each of n lengths starts when they are laid end to end, and then their sum: n + 1 results along the axis.
template <class Accumulator = void, detail::Data X, class... Options>
auto offsets(const X& x, const Options&... options) {
  using namespace detail;
  const auto lengths = single(x);
  using Lengths = decltype(lengths);
  using Item = typename Lengths::value_type;
  using Form = ScanOver<AccumulatorOf<Accumulator, Plus, Lengths>, Lengths, Options...>;
  using Result = typename Form::template ResultOfRank<Form::axis == all_axes ? 1 : Lengths::rank>;
  static_assert(!Form::has_segments, "sweep: offsets takes no segments; write sweep::exclusive_scan and sweep::reduce");
  if constexpr (!Form::has_segments && is_valid_scan<Accumulator, true, Lengths, Plus, Options...>())
    return Result(operator_scan<true, Item>(
        Form({padded<Item, Lengths::rank, Form::axis>(lengths.node(), Form::exit)}, options...), plus));
  else return Result();
}

template <class Accumulator = void, detail::ScanOption... Options>
auto offsets(const Options&... options) {
  return Stage([options...](const auto& x) { return offsets<Accumulator>(x, options...); });
}

}  // namespace sweep
