#include "sweep/detail/node.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <unordered_map>

#include "sweep/error.hpp"

namespace sweep::detail {
namespace {

constexpr int deepest_expression = 2000;  // planning and destruction recurse

NodePtr sealed(Node&& node) {
  for (const NodePtr& operand : node.operands) node.depth = std::max(node.depth, operand->depth + 1);
  if (node.depth > deepest_expression)
    throw Error(
        fmt::format("an expression may be {} stages deep; store a part of it with to_array", deepest_expression));
  return std::make_shared<const Node>(std::move(node));
}

Node leaf(Node::Kind kind, const Layout* element, const Shape& shape) {
  Node node;
  node.kind = kind;
  node.element = element;
  node.shape = shape;
  return node;
}

bool broadcasts(const Node& node) { return !node.data_dependent && node.shape.size() == 1; }

// A node over operands that are read item by item. Lengths that depend on the data are compared when they are known.
Node aligned(Node::Kind kind, const Layout* element, std::vector<NodePtr> operands) {
  Node node = leaf(kind, element, Shape());
  for (const NodePtr& pointer : operands) {
    const Node& operand = *pointer;
    if (broadcasts(operand)) {
      if (node.shape.rank() == 0) node.shape = operand.shape;
    } else if (broadcasts(node) || (node.data_dependent && !operand.data_dependent)) {
      node.shape = operand.shape;
      node.data_dependent = operand.data_dependent;
    } else if (!operand.data_dependent && operand.shape != node.shape) {
      throw ShapeError(fmt::format("operands of shapes {} and {} do not match: extents must be equal, or 1",
                                   node.shape.to_string(), operand.shape.to_string()));
    }
  }
  node.operands = std::move(operands);
  return node;
}

/// A map of no operands.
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

  void run(const Column* /*operands*/, void* results, bool* /*faults*/, int count) const override {
    for (int i = 0; i < count; ++i) std::ranges::copy(bytes_, static_cast<std::byte*>(results) + i * bytes_.size());
  }

 private:
  const Layout* element_;
  boost::container::small_vector<std::byte, 8> bytes_;
  Literals literals_;
};

/// Moves a slice towards the inputs, so that only its own items are read.
class Slicer {
 public:
  Slicer(std::int64_t first, std::int64_t count) : first_(first), count_(count) {}

  NodePtr operator()(const NodePtr& node) {
    if (const auto found = done_.find(node.get()); found != done_.end()) return found->second;
    return done_[node.get()] = slice(node);
  }

 private:
  NodePtr slice(const NodePtr& whole) {
    if (whole->kind == Node::Kind::source)
      return source_node(whole->element, whole->region.sliced(first_, count_, whole->element->size));
    Node part = *whole;
    part.shape = whole->shape.with_length(count_);
    if (whole->kind == Node::Kind::iota || whole->kind == Node::Kind::slice) {
      part.first += first_;
    } else if (whole->kind == Node::Kind::map && std::ranges::none_of(whole->operands, &Node::data_dependent)) {
      for (NodePtr& operand : part.operands)
        if (operand->shape == whole->shape) operand = (*this)(operand);
    } else {
      part = leaf(Node::Kind::slice, whole->element, part.shape);
      part.first = first_;
      part.operands = {whole};
    }
    return sealed(std::move(part));
  }

  std::int64_t first_;
  std::int64_t count_;
  std::unordered_map<const Node*, NodePtr> done_;
};

}  // namespace

const Shape& Node::known_shape() const {
  if (data_dependent)
    throw ShapeError(
        "the length of this expression depends on the data; to count its items, run it with into or to_array");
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

NodePtr iota_node(std::int64_t count) {
  return sealed(leaf(Node::Kind::iota, layout_of<std::int64_t>(), Shape::of(count)));
}

NodePtr map_node(const Layout* element, std::shared_ptr<const MapBody> body, std::vector<NodePtr> operands) {
  Node node = aligned(Node::Kind::map, element, std::move(operands));
  node.map = std::move(body);
  return sealed(std::move(node));
}

NodePtr scan_node(const Layout* element, std::shared_ptr<const ScanBody> body, std::vector<NodePtr> items, NodePtr init,
                  ScanOrder order) {
  Node node = aligned(Node::Kind::scan, element, std::move(items));
  node.scan = std::move(body);
  node.order = order;
  node.has_init = init != nullptr;
  if (init) node.operands.push_back(std::move(init));
  return sealed(std::move(node));
}

NodePtr filter_node(NodePtr items, NodePtr mask) {
  const Layout* element = items->element;
  Node node = aligned(Node::Kind::filter, element, {std::move(items), std::move(mask)});
  node.data_dependent = true;
  return sealed(std::move(node));
}

NodePtr slice_node(const NodePtr& items, std::int64_t first, std::int64_t count) {
  static_cast<void>(items->shape.sliced(first, count));  // checks the range
  return Slicer(first, count)(items);
}

NodePtr last_node(NodePtr items) {
  if (items->shape.size() == 0) throw ShapeError("last needs an item, and its operand is empty");
  Node node = leaf(Node::Kind::last, items->element, Shape());
  node.operands = {std::move(items)};
  return sealed(std::move(node));
}

}  // namespace sweep::detail
