// How nodes are made. Each function checks its operands' shapes, and throws a ShapeError.
#pragma once

#include "sweep/detail/node.hpp"

namespace sweep::detail {

/// Throws if an expression of that many stages is too deep to plan.
void require_shallow(int depth);

// Nodes that compute. Their operands broadcast.
NodePtr source_node(const Layout* element, Region region);
NodePtr scalar_node(const Layout* element, const void* value, Literals literals, ScalarArgument argument = {});
NodePtr map_node(const Layout* element, std::shared_ptr<const MapBody> body, std::vector<NodePtr> operands);
NodePtr scan_node(const Layout* element, std::shared_ptr<const ScanBody> body, std::vector<NodePtr> operands,
                  ScanForm form, int axis);
/// `most` is a bound on the items kept, or 0 if none is known.
NodePtr filter_node(NodePtr items, NodePtr mask, std::int64_t most = 0);

/// The item at one end of each line. `if_empty` stands in for it in a line of none, and may be null.
NodePtr ends_node(NodePtr items, int axis, End end, NodePtr if_empty = {});

/// The shape to which some operands broadcast, as a node whose items do not matter.
NodePtr frame_of(std::vector<NodePtr> operands);

// Nodes that only move items. They move towards the inputs, so that they seldom cost a pass.
NodePtr slice_node(const NodePtr& items, std::int64_t first, std::int64_t count);
NodePtr broadcast_node(const NodePtr& items, const Shape& shape);
NodePtr transpose_node(const NodePtr& items, std::span<const int> axes);
NodePtr reshape_node(const NodePtr& items, const Shape& shape);
NodePtr flattened(const NodePtr& items);

/// Items of rank 1 along one axis of a rank, whose other extents are 1.
NodePtr laid_along(const NodePtr& items, int rank, int axis);

/// A single item, repeated over a shape.
NodePtr full_node(const NodePtr& item, const Shape& shape);

/// Item i is the operand's item `i + distance` in row-major order, and of no meaning where there is none.
NodePtr neighbour_node(const NodePtr& items, std::int64_t distance, const Shape& shape);

// Nodes that tell where an item is. They have the shape of `frame`.
NodePtr iota_node(std::int64_t count);

NodePtr edge_node(const NodePtr& frame, int axis, End end);
NodePtr marks_node(const NodePtr& frame, int axis, End end, NodePtr offsets);

/// How many items lie between each item and that end of its line, or of its segment if `boundaries` is not null.
NodePtr distance_node(const NodePtr& frame, int axis, End end, const NodePtr& boundaries = {});

/// The sum of each index times its stride.
NodePtr strided_iota_node(const Shape& shape, const Strides& strides);

/// The positions 0 to n, for n items along an axis.
NodePtr fence_posts_node(const NodePtr& frame, int axis);

/// An `int64_t` of rank 0.
NodePtr count_node(const NodePtr& items);

/// The length of each run that ends where `tails` is set and begins where `heads` is.
NodePtr run_counts_node(const NodePtr& heads, const NodePtr& tails);

/// Where each segment starts and ends, from `int64_t` offsets.
struct SegmentBounds {
  NodePtr starts;
  NodePtr ends;
};
SegmentBounds segment_bounds(const NodePtr& offsets);

/// Whether the segment at that end has any items, as a `bool` of rank 0.
NodePtr opening_segment_has_items(const NodePtr& offsets, End end);

/// Throws unless indices along an axis broadcast with a shape along all the others.
void require_indices_fit(const Shape& shape, const Shape& indices, int axis);

/// The row-major place in a shape to which each `int64_t` index points along an axis. It is faulty if there is none.
NodePtr places_node(const Shape& shape, const NodePtr& indices, int axis);

/// `combine` takes the base's item and the new one. See Node for the rest.
NodePtr scatter_node(NodePtr base, NodePtr places, NodePtr items, std::shared_ptr<const MapBody> combine,
                     const Name& atomic = {}, NodePtr on_gpu = {});

/// Copies of a base, one in each row, and places in all of them in turn. Those are null if copies would not pay.
struct Copies {
  Shape shape;
  NodePtr places;
};
Copies copies_for(const Shape& base, const NodePtr& places);

/// For each item of a shape, the index of the last of `places` that points to it, or -1.
NodePtr last_writers_node(const Shape& shape, const NodePtr& places);

/// Structs in the stable order of their first field, an unsigned integer below `limit`.
NodePtr sort_node(NodePtr keyed, std::int64_t limit);

}  // namespace sweep::detail
