// The nodes that compute.
#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstring>

#include "dsl/node_parts.hpp"
#include "sweep/detail/scan_over.hpp"
#include "sweep/error.hpp"

namespace sweep::detail {
namespace {

constexpr int deepest_expression = 2000;  // planning and destruction recurse

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  if (a == b) return a;
  std::array extents = a.extents();
  for (int axis = 0; axis < std::max(a.rank(), b.rank()); ++axis) {
    const std::int64_t other = b.extents()[axis];
    if (a.rank() != b.rank() || (extents[axis] != other && extents[axis] != 1 && other != 1))
      throw ShapeError(fmt::format("operands of shapes {} and {} do not match: extents must be equal, or 1",
                                   a.to_string(), b.to_string()));
    if (other != 1) extents[axis] = other;
  }
  return Shape(std::span(extents).first(a.rank()));
}

// Lengths that depend on the data are compared when they are known.
void take_common_shape(Node& node, const std::vector<NodePtr>& operands) {
  for (const NodePtr& pointer : operands) {
    const Node& operand = *pointer;
    if (operand.is_single()) {
      if (node.is_single() && node.shape.rank() < operand.shape.rank()) node.shape = operand.shape;
    } else if (node.is_single() || (node.data_dependent && !operand.data_dependent)) {
      node.shape = operand.shape;
      node.data_dependent = operand.data_dependent;
    } else if (!operand.data_dependent) {
      node.shape = broadcast_shapes(node.shape, operand.shape);
    }
  }
}

/// Gives one value, whatever its operands.
class ScalarBody final : public MapBody {
 public:
  ScalarBody(const Layout* element, const void* value, Literals literals)
      : element_(element),
        bytes_(static_cast<const std::byte*>(value), static_cast<const std::byte*>(value) + element->size),
        literals_(literals) {}

  Function trace(Code& code) const override {
    Trace trace(code, literals_);
    for (const Leaf& leaf : element_->leaves)
      trace.record(Opcode::result, leaf.type, {trace.literal(leaf.type, &bytes_[leaf.offset], size_of(leaf.type))});
    return trace.function();
  }

  void run(const Column* /*operands*/, void* results, HostFault* /*faults*/, int count) const override {
    for (int i = 0; i < count; ++i) std::ranges::copy(bytes_, static_cast<std::byte*>(results) + i * bytes_.size());
  }

 private:
  const Layout* element_;
  boost::container::small_vector<std::byte, 8> bytes_;
  Literals literals_;
};

/// Gives its operand.
class CopyBody final : public MapBody {
 public:
  explicit CopyBody(const Layout* element) : element_(element) {}

  Function trace(Code& code) const override {
    Trace trace(code, Literals::compiled_in);
    for (std::uint32_t i = 0; const Leaf& leaf : element_->leaves)
      trace.record(Opcode::result, leaf.type, {trace.argument(leaf.type, 0, i++)});
    return trace.function();
  }

  void run(const Column* operands, void* results, HostFault* faults, int count) const override {
    std::memcpy(results, operands[0].items, static_cast<std::size_t>(count) * element_->size);
    if (faults) std::copy_n(operands[0].faults, count, faults);
  }

 private:
  const Layout* element_;
};

Node::Loop loop_of(const Node& node) {
  if (node.kind == Node::Kind::scan && node.form.reverse) return Node::Loop::reverse;
  if (node.kind == Node::Kind::scan || node.kind == Node::Kind::filter) return Node::Loop::forward;
  if (node.kind == Node::Kind::map || node.kind == Node::Kind::reshape)
    for (const NodePtr& operand : node.operands)
      if (operand->loop != Node::Loop::no_loop && !operand->is_single()) return operand->loop;
  return Node::Loop::no_loop;
}

}  // namespace

void require_shallow(int depth) {
  if (depth > deepest_expression)
    throw Error(
        fmt::format("an expression may be {} stages deep; store a part of it with to_array", deepest_expression));
}

NodePtr sealed(Node&& node) {
  for (const NodePtr& operand : node.operands) node.depth = std::max(node.depth, operand->depth + 1);
  if (node.on_gpu) node.depth = std::max(node.depth, node.on_gpu->depth + 1);
  require_shallow(node.depth);
  node.loop = loop_of(node);
  return std::make_shared<const Node>(std::move(node));
}

Node leaf(Node::Kind kind, const Layout* element, const Shape& shape) {
  Node node;
  node.kind = kind;
  node.element = element;
  node.shape = shape;
  return node;
}

Node aligned(Node::Kind kind, const Layout* element, std::vector<NodePtr> operands) {
  Node node = leaf(kind, element, Shape());
  take_common_shape(node, operands);
  for (NodePtr& operand : operands)
    if (!operand->is_single() && !operand->data_dependent && operand->shape != node.shape)
      operand = broadcast_node(operand, node.shape);
  node.operands = std::move(operands);
  return node;
}

const Shape& Node::known_shape() const {
  if (data_dependent)
    throw ShapeError(
        "the length of this expression depends on the data; write sweep::count(x) to get it on the device");
  return shape;
}

NodePtr source_node(const Layout* element, Region region) {
  Node node = leaf(Node::Kind::source, element, region.shape);
  node.region = std::move(region);
  return sealed(std::move(node));
}

NodePtr scalar_node(const Layout* element, const void* value, Literals literals, ScalarArgument argument) {
  Node node = leaf(Node::Kind::map, element, Shape());
  node.map = std::make_shared<ScalarBody>(element, value, literals);
  node.argument = argument;
  return sealed(std::move(node));
}

NodePtr full_node(const NodePtr& item, const Shape& shape) {
  Node node = leaf(Node::Kind::map, item->element, shape);
  node.map = std::make_shared<CopyBody>(item->element);
  node.operands = {item};
  return sealed(std::move(node));
}

NodePtr constant_like(const NodePtr& frame, const NodePtr& scalar) {
  if (!frame->data_dependent) return full_node(scalar, frame->shape);
  Node node = aligned(Node::Kind::map, scalar->element, {scalar, frame});
  node.map = std::make_shared<CopyBody>(scalar->element);
  return sealed(std::move(node));
}

NodePtr frame_of(std::vector<NodePtr> operands) {
  Node frame;
  take_common_shape(frame, operands);
  if (frame.data_dependent) return *std::ranges::find_if(operands, &Node::data_dependent);
  return full_node(scalar_expression<bool>(c<false>).node(), frame.shape);
}

NodePtr map_node(const Layout* element, std::shared_ptr<const MapBody> body, std::vector<NodePtr> operands) {
  Node node = aligned(Node::Kind::map, element, std::move(operands));
  node.map = std::move(body);
  return sealed(std::move(node));
}

void require_one_for_each_line(const Node& state, int axis) {
  if (state.shape.rank() > 0 && state.shape.extent(axis) != 1)
    throw ShapeError(fmt::format("an init or a carry of shape {} must have an extent of 1 along the scan's axis {}",
                                 state.shape.to_string(), axis));
}

NodePtr scan_node(const Layout* element, std::shared_ptr<const ScanBody> body, std::vector<NodePtr> operands,
                  ScanForm form, int axis) {
  Node node = aligned(Node::Kind::scan, element, std::move(operands));
  node.scan = std::move(body);
  node.form = form;
  node.along = Along(node.shape, axis);
  return sealed(std::move(node));
}

NodePtr filter_node(NodePtr items, NodePtr mask, std::int64_t most) {
  const Layout* element = items->element;
  Node node = aligned(Node::Kind::filter, element, {std::move(items), std::move(mask)});
  node.data_dependent = true;
  node.first = most < node.shape.size() ? most : 0;
  return sealed(std::move(node));
}

NodePtr ends_node(NodePtr items, int axis, End end, NodePtr if_empty) {
  const Shape shape = axis == all_axes ? Shape() : items->shape.with_extent(axis, 1);
  if (shape.size() == 0) return source_node(items->element, Region::row_major(nullptr, Device::host(), shape));
  if (items->shape.size() == 0) {
    if (if_empty) return broadcast_node(if_empty, shape);
    throw ShapeError(fmt::format("last, or a reduction with no identity and no init, needs an item; shape {} is empty",
                                 items->shape.to_string()));
  }
  if (!items->data_dependent && items->shape.size() == shape.size()) return reshape_node(items, shape);

  Node node = leaf(Node::Kind::ends, items->element, shape);
  node.along = Along(items->shape, axis);
  node.end = end;
  node.operands = {std::move(items)};
  if (if_empty && node.operands[0]->data_dependent) node.operands.push_back(std::move(if_empty));
  return sealed(std::move(node));
}

}  // namespace sweep::detail
