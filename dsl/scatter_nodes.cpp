// The nodes of a scatter, and of the forms that a GPU gives it.
#include <fmt/format.h>

#include <bit>

#include "dsl/cuda_text.hpp"
#include "dsl/node_parts.hpp"
#include "dsl/tuning.hpp"
#include "sweep/detail/launch_numbers.hpp"
#include "sweep/stages/scatter.hpp"

namespace sweep::detail {
namespace {

using Index = std::int64_t;
using dsl::power_of_two_up_to;
using dsl::tuning;

// Positions count from 1, so that 0 can stand for none.
template <class Position>
NodePtr last_writers_as(const Shape& shape, const NodePtr& places) {
  const auto positions = cast<Position>(typed<Index>(distance_node(places, all_axes, End::first)) + c<1>);
  const NodePtr nobody = full_node(scalar_expression<Position>(c<0>).node(), shape);
  return (cast<Index>(typed<Position>(scattered<Position>(nobody, places, positions.node(), maximum))) - c<1>).node();
}

}  // namespace

void require_indices_fit(const Shape& shape, const Shape& indices, int axis) {
  for (int k = 0; k < indices.rank(); ++k)
    if (k != axis && shape.extent(k) != indices.extent(k) && shape.extent(k) != 1 && indices.extent(k) != 1)
      throw ShapeError(
          fmt::format("indices of shape {} do not match shape {}: but for axis {}, extents must be equal, or 1",
                      indices.to_string(), shape.to_string(), axis));
}

NodePtr places_node(const Shape& shape, const NodePtr& indices, int axis) {
  const auto checked = map_expressions(
      [](const auto& index, const auto& extent) { return checked_index(index, extent).second; }, typed<Index>(indices),
      scalar_expression<Index>(axis == all_axes ? shape.size() : shape.extent(axis)));
  if (axis == all_axes) return checked.node();
  require_indices_fit(shape, indices->shape, axis);
  const Strides strides = shape.row_major_strides();
  return (typed<Index>(strided_iota_node(shape.with_extent(axis, 1), strides)) + checked * strides[axis]).node();
}

NodePtr scatter_node(NodePtr base, NodePtr places, NodePtr items, std::shared_ptr<const MapBody> combine,
                     const Name& atomic, NodePtr on_gpu) {
  Node node = aligned(Node::Kind::scatter, base->element, {std::move(places), std::move(items)});
  node.shape = base->shape;
  node.data_dependent = false;
  node.operands.insert(node.operands.begin(), std::move(base));
  node.map = std::move(combine);
  node.atomic = atomic;
  // With no place to write, only the indices are looked at, and any of them is an error.
  if (node.shape.size() > 0) node.on_gpu = std::move(on_gpu);
  return sealed(std::move(node));
}

Copies copies_for(const Shape& base, const NodePtr& places) {
  if (base.size() == 0 || places->shape.size() < tuning().spread_places) return {};
  const Index copies = power_of_two_up_to(tuning().spread_places / base.size());
  if (copies < 4) return {};
  const auto copy = typed<Index>(distance_node(places, all_axes, End::first)) & (copies - 1);
  return {Shape::of(copies, base.size()), (copy * base.size() + typed<Index>(places)).node()};
}

NodePtr last_writers_node(const Shape& shape, const NodePtr& places) {
  return places->shape.size() < Index{1} << 32 ? last_writers_as<std::uint32_t>(shape, places)
                                               : last_writers_as<std::uint64_t>(shape, places);
}

NodePtr sort_node(NodePtr keyed, std::int64_t limit) {
  if (limit <= 1 || keyed->shape.size() <= 1) return keyed;
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(limit - 1)));
  const Index digits = (bits + 7) / 8;
  Node counting = leaf(Node::Kind::digit_counts, layout_of<std::uint64_t>(), Shape::of(digits * digit_values));
  counting.first = digits;
  counting.digit_bits = static_cast<int>((bits + digits - 1) / digits);  // fewer values make longer runs of writes
  counting.operands = {full_node(scalar_expression<std::uint64_t>(c<0>).node(), counting.shape), keyed};
  const NodePtr counts = sealed(std::move(counting));
  for (Index digit = 0; digit < digits; ++digit) {
    Node ordered = aligned(Node::Kind::digit_order, keyed->element, {keyed});
    ordered.first = digit;
    ordered.digit_bits = counts->digit_bits;
    ordered.operands.push_back(counts);
    keyed = sealed(std::move(ordered));
  }
  return keyed;
}

}  // namespace sweep::detail
