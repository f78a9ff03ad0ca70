// The nodes that only move items. A move goes through maps to the inputs, where it is a matter of strides.
#include <algorithm>
#include <numeric>
#include <optional>
#include <unordered_map>

#include "dsl/node_parts.hpp"
#include "sweep/detail/module.hpp"

namespace sweep::detail {
namespace {

/// Rebuilds an expression with another shape. `Move` gives the moved form of each node that is no map.
template <class Move>
class Mover {
 public:
  Mover(const Shape& shape, const Move& move) : shape_(shape), move_(move) {}

  NodePtr operator()(const NodePtr& node) {
    if (const auto found = done_.find(node); found != done_.end()) return found->second;
    const bool is_open = node->kind == Node::Kind::map && std::ranges::none_of(node->operands, &Node::data_dependent);
    NodePtr moved = is_open ? sealed(with_moved_operands(*node)) : move_(node, *this);
    return done_[node] = std::move(moved);
  }

  Node with_moved_operands(Node node) {
    node.shape = shape_;
    for (NodePtr& operand : node.operands)
      if (!operand->is_single()) operand = (*this)(operand);
    return node;
  }

 private:
  const Shape& shape_;
  const Move& move_;
  std::unordered_map<NodePtr, NodePtr> done_;
};

template <class Move>
NodePtr moved(const NodePtr& items, const Shape& shape, const Move& move) {
  return Mover<Move>(shape, move)(items);
}

bool is_strided(const Node& node) {
  return node.kind == Node::Kind::source || node.kind == Node::Kind::iota || node.kind == Node::Kind::view;
}

Strides strides_of(const Node& node) {
  return node.kind == Node::Kind::iota || node.kind == Node::Kind::view ? node.strides : node.stored_strides();
}

// Other items of a node, from `skipped` places on in the terms of `strides_of`.
NodePtr restrided(const NodePtr& items, const Shape& shape, const Strides& strides, std::int64_t skipped = 0) {
  Node node = is_strided(*items) ? *items : leaf(Node::Kind::view, items->element, shape);
  if (!is_strided(*items)) node.operands = {items};
  node.shape = shape;
  if (node.kind == Node::Kind::source) {
    node.region.data = static_cast<std::byte*>(node.region.data) + skipped * node.element->size;
    node.region.shape = shape;
    node.region.strides = strides;
  } else {
    node.first += skipped;
    node.strides = strides;
  }
  return sealed(std::move(node));
}

// Axis k of the result is axis `axes[k]` of the items, or repeats them if that is none. `first` counts along axis 0.
NodePtr with_axes(const NodePtr& node, const Shape& shape, std::span<const int> axes, std::int64_t first) {
  const Strides before = strides_of(*node);
  Strides strides{};
  for (std::size_t k = 0; k < axes.size(); ++k) strides[k] = axes[k] == none ? 0 : before[axes[k]];
  return restrided(node, shape, strides, first * before[0]);
}

std::vector<int> axes_in_order(int rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

NodePtr reindexed(const NodePtr& items, const Shape& shape, std::span<const int> axes, std::int64_t first) {
  return moved(items, shape, [&](const NodePtr& node, auto& mover) -> NodePtr {
    if (node->kind == Node::Kind::edge && !node->data_dependent) return mover(edge_as_map(*node));
    return with_axes(node, shape, axes, first);
  });
}

// The strides of the same items under another shape, if none of its axes spans a gap.
std::optional<Strides> strides_under(const Axes& axes, const Shape& shape) {
  if (shape.size() <= 1) return shape.row_major_strides();
  Strides strides{};
  int merged = axes.rank - 1;
  std::int64_t used = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    if (used == axes.extents[merged] && merged > 0) {
      --merged;
      used = 1;
    }
    strides[axis] = used * axes.strides[merged];
    used *= shape.extent(axis);
    if (axes.extents[merged] % used != 0) return std::nullopt;
  }
  return strides;
}

}  // namespace

NodePtr slice_node(const NodePtr& items, std::int64_t first, std::int64_t count) {
  return reindexed(items, items->shape.sliced(first, count), axes_in_order(items->shape.rank()), first);
}

NodePtr broadcast_node(const NodePtr& items, const Shape& shape) {
  if (items->shape == shape) return items;
  if (items->is_single()) return full_node(items, shape);
  std::vector<int> axes = axes_in_order(shape.rank());
  for (int& axis : axes)
    if (items->shape.extent(axis) == 1) axis = none;
  return reindexed(items, shape, axes, 0);
}

NodePtr transpose_node(const NodePtr& items, std::span<const int> axes) {
  if (std::ranges::is_sorted(axes)) return items;
  std::vector<std::int64_t> extents(axes.size());
  std::ranges::transform(axes, extents.begin(), [&](int axis) { return items->shape.extent(axis); });
  const Shape shape(extents);
  return moved(items, shape, [&](const NodePtr& node, auto& mover) -> NodePtr {
    if (node->kind == Node::Kind::edge) return mover(edge_as_map(*node));
    // A scan runs along the same axis in its new place.
    for (int k = 0; node->kind == Node::Kind::scan && k < shape.rank(); ++k) {
      if (node->along != Along(node->shape, axes[k])) continue;
      Node scan = mover.with_moved_operands(*node);
      scan.along = Along(shape, k);
      return sealed(std::move(scan));
    }
    return with_axes(node, shape, axes, 0);
  });
}

NodePtr reshape_node(const NodePtr& items, const Shape& shape) {
  if (items->shape == shape) return items;
  return moved(items, shape, [&](const NodePtr& node, auto& /*mover*/) -> NodePtr {
    if (is_strided(*node))
      if (const auto strides = strides_under(Axes(node->shape, strides_of(*node)), shape))
        return restrided(node, shape, *strides);
    Node reshaped = leaf(Node::Kind::reshape, node->element, shape);
    reshaped.operands = {node->kind == Node::Kind::reshape ? node->operands[0] : node};
    return sealed(std::move(reshaped));
  });
}

NodePtr flattened(const NodePtr& items) { return reshape_node(items, Shape::of(items->shape.size())); }

NodePtr laid_along(const NodePtr& items, int rank, int axis) {
  std::vector<std::int64_t> extents(rank, 1);
  extents[axis] = items->known_shape().size();
  return reshape_node(items, Shape(extents));
}

NodePtr neighbour_node(const NodePtr& items, std::int64_t distance, const Shape& shape) {
  if (items->is_single() || (distance == 0 && shape == items->shape)) return items;
  return moved(items, shape, [&](const NodePtr& node, auto& mover) -> NodePtr {
    if (node->kind == Node::Kind::edge && !node->data_dependent) return mover(edge_as_map(*node));
    const bool merges = node->kind == Node::Kind::neighbour;
    Node neighbour = leaf(Node::Kind::neighbour, node->element, shape);
    neighbour.data_dependent = node->data_dependent;
    neighbour.first = distance + (merges ? node->first : 0);
    neighbour.operands = {merges ? node->operands[0] : node};
    return sealed(std::move(neighbour));
  });
}

}  // namespace sweep::detail
