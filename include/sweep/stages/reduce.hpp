#pragma once

#include "sweep/stages/gather.hpp"
#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail {

/// The scan's item at the end of each segment, or `if_empty`.
template <class T, int Rank, class Form>
NodePtr totals_by_offsets(const Form& form, const NodePtr& scanned, const NodePtr& if_empty) {
  const SegmentBounds bounds = segment_bounds(form.segments.widened);
  const auto along_axis = [&](const NodePtr& node) {
    if constexpr (Form::axis == all_axes) return node;
    else return laid_along(node, Rank, Form::axis);
  };
  const auto starts = typed<std::int64_t>(along_axis(bounds.starts));
  const auto ends = typed<std::int64_t>(along_axis(bounds.ends));
  const auto has_items = ends > starts;

  Expression<T> totals;
  if constexpr (Form::axis == all_axes) {
    const NodePtr packed = filter_node(flattened(scanned), flattened(form.boundaries(Form::exit).node()),
                                       form.segments.offsets->shape.size());
    totals = at(typed<T>(packed), exclusive_scan(has_items, plus));
  } else {
    totals = typed<T>(gathered<T, Rank, Form::axis>(scanned, (Form::reverse ? starts : ends - c<1>).node()));
  }
  Expression<T> otherwise = typed<T>(if_empty);
  if constexpr (Form::has_carry)
    otherwise = where(typed<bool>(along_axis(edge_node(bounds.ends, all_axes, Form::entry))), typed<T>(form.carried()),
                      otherwise);
  return where(has_items, totals, otherwise).node();
}

template <class Named, AnyExpression X, class Op, class... Options>
auto reduce_with(const X& x, const Op& op, const Options&... options) {
  using T = AccumulatorOf<Named, Op, X>;
  using Form = ScanOver<T, X, Options...>;
  constexpr bool by_offsets = (std::same_as<Options, ByOffsets> || ...);
  constexpr bool keeps_axes = Form::axis != all_axes && (by_offsets || !Form::has_segments);
  using Result = typename Form::template ResultOfRank<keeps_axes ? X::rank : Form::has_segments ? 1 : 0>;
  if constexpr (is_valid_scan<Named, by_offsets, X, Op, Options...>()) {
    const Form form({x.node()}, options...);
    const NodePtr scanned = operator_scan<false, typename X::value_type>(form, op);
    if constexpr (by_offsets)
      return Result(totals_by_offsets<T, X::rank>(form, scanned, form.init_or(default_init<T, true>(op))));
    else if constexpr (Form::has_segments)
      return Result(
          filter_node(flattened(scanned), flattened(spread_over(scanned, form.boundaries(Form::exit).node()))));
    else return Result(ends_node(scanned, Form::axis, Form::exit, form.start(default_init<T, true>(op))));
  } else {
    return Result();
  }
}

}  // namespace detail

/// `op` over each line, which keeps its axis with an extent of 1. Rank 1 and `axis<all>` give rank 0.
///
/// With segments it gives one item for each: along the axis for `by_offsets`, and otherwise at rank 1, in the
/// row-major order of the items at which they end.
template <class Accumulator = void, detail::Data X, class Op, class... Options>
auto reduce(const X& x, const Op& op, const Options&... options) {
  return detail::reduce_with<Accumulator>(detail::single(x), op, options...);
}

template <class Accumulator = void, class Op, class... Options>
  requires(!detail::Data<Op>)
auto reduce(const Op& op, const Options&... options) {
  return Stage([op, options...](const auto& x) { return reduce<Accumulator>(x, op, options...); });
}

}  // namespace sweep
