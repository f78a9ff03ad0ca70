// The nodes that tell where an item is, and how many there are.
#include <algorithm>

#include "dsl/node_parts.hpp"
#include "sweep/stages/reduce.hpp"

namespace sweep::detail {
namespace {

using Index = std::int64_t;

Expression<Index> indices(const NodePtr& node) { return typed<Index>(node); }

template <class T>
Expression<T> ones_like(const NodePtr& frame) {
  return typed<T>(constant_like(frame, scalar_expression<T>(c<1>).node()));
}

// The running count of items from one end of each line or segment.
template <class T>
NodePtr counted(const NodePtr& frame, int axis, End end, const NodePtr& boundaries, bool exclusive) {
  using Count = OperatorRule<Plus, T>;
  std::vector<NodePtr> operands{ones_like<T>(frame).node(), scalar_expression<T>(c<0>).node()};
  if (boundaries) operands.insert(operands.begin() + 1, boundaries);
  return scan_node(layout_of<T>(), std::make_shared<ScanBodyOf<Count, T>>(Count{}), std::move(operands),
                   {exclusive, end == End::last, boundaries != nullptr, true}, axis);
}

NodePtr position_along(const Shape& shape, int axis) {
  if (axis == all_axes) return strided_iota_node(shape, shape.row_major_strides());
  Strides unit{};
  unit[axis] = 1;
  return strided_iota_node(shape, unit);
}

Node over_frame(Node::Kind kind, const NodePtr& frame, End end) {
  Node node = leaf(kind, layout_of<bool>(), frame->shape);
  node.data_dependent = frame->data_dependent;
  node.end = end;
  if (frame->data_dependent) node.operands = {frame};
  return node;
}

}  // namespace

NodePtr strided_iota_node(const Shape& shape, const Strides& strides) {
  Node node = leaf(Node::Kind::iota, layout_of<Index>(), shape);
  node.strides = strides;
  return sealed(std::move(node));
}

NodePtr iota_node(std::int64_t count) { return strided_iota_node(Shape::of(count), {1}); }

NodePtr edge_node(const NodePtr& frame, int axis, End end) {
  if (frame->is_single()) return ones_like<bool>(frame).node();
  // The items that a filter keeps have no index in its pass, but the first can be told by what came before it.
  if (frame->data_dependent && frame->loop == Node::Loop::forward && end == End::first)
    return (!next_towards<bool>(end, ones_like<bool>(frame).node(), axis)).node();
  Node node = over_frame(Node::Kind::edge, frame, end);
  node.along = Along(frame->shape, axis);
  return sealed(std::move(node));
}

NodePtr edge_as_map(const Node& edge) {
  const auto [stride, extent] = edge.along;
  const Shape lines = Shape::of(edge.shape.size() / std::max<Index>(stride * extent, 1), extent, stride);
  const auto position = indices(reshape_node(position_along(lines, 1), edge.shape));
  return (position == (edge.end == End::first ? 0 : extent - 1)).node();
}

NodePtr marks_node(const NodePtr& frame, int axis, End end, NodePtr offsets) {
  if (offsets->shape.size() == 0) throw ShapeError("by_offsets needs at least one offset: n segments have n + 1");
  Node node = over_frame(Node::Kind::marks, frame, end);
  node.operands.insert(node.operands.begin(), std::move(offsets));
  if (axis == all_axes) return sealed(std::move(node));
  node.shape = Shape::of(frame->shape.extent(axis));
  return broadcast_node(laid_along(sealed(std::move(node)), frame->shape.rank(), axis), frame->shape);
}

NodePtr distance_node(const NodePtr& frame, int axis, End end, const NodePtr& boundaries) {
  if (boundaries || frame->data_dependent) return counted<Index>(frame, axis, end, boundaries, true);
  const NodePtr position = position_along(frame->shape, axis);
  return end == End::first ? position : (Along(frame->shape, axis).extent - 1 - indices(position)).node();
}

NodePtr fence_posts_node(const NodePtr& frame, int axis) {
  if (axis != all_axes) return position_along(frame->shape.with_extent(axis, frame->shape.extent(axis) + 1), axis);
  const NodePtr posts = iota_node(frame->shape.size() + 1);
  return frame->data_dependent ? filter_node(posts, (indices(posts) <= indices(count_node(frame))).node()) : posts;
}

NodePtr count_node(const NodePtr& items) {
  if (!items->data_dependent) return scalar_expression<Index>(items->shape.size()).node();
  // Where only one mask matters, the items need not be read.
  for (const Node* node = items.get();;) {
    const auto several = std::ranges::count(node->operands, false, &Node::is_single);
    if (node->kind == Node::Kind::filter && !node->operands[0]->data_dependent && !node->operands[1]->data_dependent &&
        !node->operands[1]->is_single())
      return reduce(typed<bool>(node->operands[1]), plus).node();
    if (node->kind == Node::Kind::filter || several != 1 || !node->data_dependent)
      return reduce(ones_like<bool>(items), plus).node();
    node = std::ranges::find(node->operands, false, &Node::is_single)->get();
  }
}

NodePtr run_counts_node(const NodePtr& heads, const NodePtr& tails) {
  if (heads->shape.size() >= Index{1} << 32)
    return filter_node(counted<Index>(heads, all_axes, End::first, heads, false), tails);
  const NodePtr narrow = counted<std::uint32_t>(heads, all_axes, End::first, heads, false);
  return cast<Index>(typed<std::uint32_t>(filter_node(narrow, tails))).node();
}

SegmentBounds segment_bounds(const NodePtr& offsets) {
  if (!offsets->data_dependent) {
    const Index segments = offsets->shape.size() - 1;
    return {slice_node(offsets, 0, segments), slice_node(offsets, 1, segments)};
  }
  const NodePtr is_end = (!typed<bool>(edge_node(offsets, all_axes, End::first))).node();
  return {filter_node(next_towards<Index>(End::first, offsets, all_axes).node(), is_end), filter_node(offsets, is_end)};
}

NodePtr opening_segment_has_items(const NodePtr& offsets, End end) {
  const auto entries = indices(count_node(offsets));
  const auto outer = end == End::first ? entries * c<0> : entries - c<1>;
  const auto inner = outer + (end == End::first ? 1 : -1);
  return (entries > c<1> && at(indices(offsets), outer) != at(indices(offsets), inner)).node();
}

}  // namespace sweep::detail
