// Between nodes and bytes on the host.
#pragma once

#include "sweep/mpi/message.hpp"
#include "sweep/operations/operation.hpp"
#include "sweep/results/result.hpp"

namespace sweep::detail::shards {

/// A field of a message: the items of `node`, for which `bytes` has room, or with no node `bytes` as they are.
struct Field {
  NodePtr node;
  Bytes bytes;

  static Field of(const NodePtr& node, std::int64_t room) { return {node, Bytes(room * node->element->size)}; }
  static Field of(const NodePtr& node) { return of(node, node->shape.size()); }

  /// The number of a node's items, as an `int64_t`.
  static Field count_of(const NodePtr& node) {
    return node->data_dependent ? of(count_node(node)) : Field{nullptr, bytes_of(node->shape.size())};
  }
};

/// Fills some fields with one plan, so that they share their passes.
class Fetch : public Runnable<Fetch> {
 public:
  explicit Fetch(std::span<Field> fields) {
    for (Field& field : fields) {
      if (!field.node || field.bytes.empty()) continue;
      const Shape room = Shape::of(field.bytes.size() / field.node->element->size);
      outputs_.push_back({field.node, Region::row_major(field.bytes.data(), Device::host(), room)});
    }
  }

  [[nodiscard]] std::optional<Device> home() const { return device_of(outputs_); }

  void enqueue(Context& context) const {
    if (outputs_.empty()) return;
    std::vector<std::int64_t> counts(outputs_.size());
    const Request request{outputs_, tile_shapes<decltype(candidate_tiles<0>())>};
    detail::enqueue(plan_on(context.device(), request), context, counts);
  }

 private:
  std::vector<Output> outputs_;
};

/// A node that owns its items. A single one becomes a kernel argument.
inline NodePtr host_node(const Layout* element, Bytes bytes, const Shape& shape) {
  if (std::ssize(bytes) != shape.size() * element->size)
    throw ShapeError("another rank sent carries of another size; all must run the same expression");
  if (shape.rank() == 0) return scalar_node(element, bytes.data(), Literals::arguments);
  const auto owner = std::make_shared<const Bytes>(std::move(bytes));
  return source_node(element, Region::row_major(owner->data(), Device::host(), shape, owner));
}

inline NodePtr zero_like(const NodePtr& node) { return host_node(node->element, Bytes(node->element->size), Shape()); }

/// The few items of a node, worked out now: on the host, unless they need a GPU's memory.
inline NodePtr evaluated(const NodePtr& node) {
  Field field = Field::of(node);
  const Fetch fetch(std::span(&field, 1));
  fetch.sync_on(default_stream(fetch.home().value_or(Device::host())));
  return host_node(node->element, std::move(field.bytes), node->shape);
}

}  // namespace sweep::detail::shards
