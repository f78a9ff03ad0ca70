#include "dsl/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "dsl/digest.hpp"
#include "dsl/overlap.hpp"

namespace sweep::dsl {
namespace {

class GraphBuilder {
 public:
  GraphBuilder(bool on_gpu, Job& job) : on_gpu_(on_gpu), job_(job) {
    constexpr std::size_t usual_vertices = 4;  // enough for one scan, and small enough for malloc's fastest path
    graph_.vertices.reserve(usual_vertices);
    graph_.size_classes.reserve(usual_vertices);
    graph_.code.instructions.reserve(6 * usual_vertices);
    job_.nodes.reserve(usual_vertices);
    job_.regions.reserve(usual_vertices);
    job_.numbers.reserve(usual_vertices);
    length(1);
  }

  Graph build(std::span<const Output> outputs) && {
    for (const Output& output : outputs) graph_.outputs.push_back({.vertex = visit(*output.node)});
    for (std::size_t i = 0; i < outputs.size(); ++i) bind_destination(outputs[i], graph_.outputs[i]);
    job_.parameters = std::move(graph_.code.parameters);
    return std::move(graph_);
  }

 private:
  int number(std::int64_t value) {
    job_.numbers.push_back(value);
    graph_.size_classes.push_back(0);
    return static_cast<int>(job_.numbers.size()) - 1;
  }

  int length(std::int64_t value) {
    for (const int known : lengths_)
      if (job_.numbers[known] == value) return known;
    lengths_.push_back(number(value));
    graph_.size_classes.back() = value == 0 ? 0 : std::bit_ceil(static_cast<std::uint64_t>(value));
    return lengths_.back();
  }

  [[nodiscard]] bool is_staged(const FlatRegion& region) const { return on_gpu_ && region.device.is_host(); }

  [[nodiscard]] Access access_to(const FlatRegion& region) const {
    if (!region.is_contiguous()) return region.axes.rank == 1 ? Access::strided : Access::scattered;
    const bool on_boundary = reinterpret_cast<std::uintptr_t>(region.data) % vector_bytes == 0;
    return on_boundary || is_staged(region) || !on_gpu_ ? Access::aligned : Access::contiguous;
  }

  int visit(const Node& node) {
    if (const auto found = visited_.find(&node); found != visited_.end()) return found->second;
    const int vertex = node.kind == Node::Kind::source ? add_source(node) : add_computed(node);
    visited_.emplace(&node, vertex);
    return vertex;
  }

  Vertex vertex_for(const Node& node) {
    Vertex vertex;
    vertex.kind = node.kind;
    vertex.element = node.element;
    if (!node.data_dependent) vertex.length = length(node.shape.size());
    return vertex;
  }

  int append(const Node& node, Vertex&& vertex) {
    graph_.vertices.push_back(std::move(vertex));
    job_.nodes.push_back(&node);
    return static_cast<int>(job_.nodes.size()) - 1;
  }

  // Two sources with the same items are one, so that they are read once.
  int add_source(const Node& node) {
    const FlatRegion region(node.region, node.element->size);
    for (const int known : sources_) {
      const Vertex& source = graph_.vertices[known];
      const FlatRegion& known_region = job_.regions[source.region];
      if (source.element == node.element && known_region.argument == region.argument &&
          same_items(known_region, region))
        return known;
    }
    Vertex vertex = vertex_for(node);
    vertex.region = static_cast<int>(job_.regions.size());
    vertex.access = access_to(region);
    job_.regions.push_back(region);
    return sources_.emplace_back(append(node, std::move(vertex)));
  }

  int add_computed(const Node& node) {
    Vertex vertex = vertex_for(node);
    for (const NodePtr& operand : node.operands) vertex.operands.push_back(visit(*operand));
    if (node.kind == Node::Kind::iota || node.kind == Node::Kind::slice) vertex.first = number(node.first);
    if (node.kind == Node::Kind::slice) {
      vertex.end = number(node.first + node.shape.size());
      vertex.access =
          node.first % vector_bytes * node.element->size % vector_bytes == 0 ? Access::aligned : Access::contiguous;
    }
    if (node.argument.convert)
      job_.scalars.push_back({static_cast<int>(job_.nodes.size()), graph_.code.parameters.size()});
    // Traced for each run, since a lambda may read variables that have changed.
    if (node.map) vertex.map = node.map->trace(graph_.code);
    if (node.scan) vertex.scan = node.scan->trace(graph_.code);
    vertex.order = node.order;
    vertex.has_init = node.has_init;
    return append(node, std::move(vertex));
  }

  void bind_destination(const Output& output, GraphOutput& bound) {
    const Shape& shape = output.node->shape;
    const Shape& room = output.destination.shape;
    FlatRegion region(output.destination, output.node->element->size);
    if (room.rank() > 1 && room != shape)
      throw ShapeError(
          fmt::format("a destination of shape {} cannot take shape {}", room.to_string(), shape.to_string()));
    if (std::ranges::count(std::span(region.axes.strides, region.axes.rank), 0) > 0)
      throw ShapeError("a destination cannot have a stride of 0");
    bound.may_overflow = region.size < shape.size();
    if (bound.may_overflow && !output.node->data_dependent) throw_small_destination(shape.size(), region.size);
    region.size = std::min(region.size, shape.size());

    bound.region = static_cast<int>(job_.regions.size());
    bound.capacity = number(region.size);
    bound.access = access_to(region);
    bound.staged = is_staged(region);
    job_.regions.push_back(region);
    find_overlaps(bound);
  }

  void find_overlaps(GraphOutput& output) const {
    const FlatRegion& written = job_.regions[output.region];
    for (const GraphOutput* earlier = graph_.outputs.data(); earlier != &output; ++earlier)
      if (may_overlap(written, job_.regions[earlier->region]))
        throw ShapeError("two destinations of one result overlap");
    for (const int source : sources_) {
      const FlatRegion& read = job_.regions[graph_.vertices[source].region];
      if (!may_overlap(written, read)) continue;
      const bool alone = output.overlap == GraphOutput::Overlap::none;
      output.overlap =
          alone && same_items(written, read) ? GraphOutput::Overlap::same_items : GraphOutput::Overlap::other;
      output.overlapped = source;
    }
  }

  bool on_gpu_;
  Job& job_;
  Graph graph_;
  boost::unordered_flat_map<const Node*, int> visited_;
  boost::container::small_vector<int, 8> sources_;
  boost::container::small_vector<int, 8> lengths_;
};

class Key {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (add_one(parts), ...);
  }

  [[nodiscard]] Digest digest() const { return digest_of(std::span(words_.data(), words_.size())); }

 private:
  void add_one(const Layout* layout) { add_one(reinterpret_cast<std::uintptr_t>(layout)); }
  void add_one(Function function) { add_one(std::uint64_t{function.first} << 32 | function.count); }
  void add_one(const auto& number) { words_.push_back(static_cast<std::uint64_t>(number)); }

  boost::container::small_vector<std::uint64_t, 256> words_;
};

}  // namespace

Graph build_graph(std::span<const Output> outputs, bool on_gpu, Job& job) {
  return GraphBuilder(on_gpu, job).build(outputs);
}

Digest Graph::digest(std::span<const TileShape> tiles, const DeviceLimits* gpu) const {
  Key key;
  key.add(vertices.size(), outputs.size(), size_classes.size(), gpu != nullptr);
  for (const Vertex& vertex : vertices) {
    key.add(vertex.kind, vertex.element, vertex.length, vertex.first, vertex.access, vertex.map,
            vertex.operands.size());
    for (const int operand : vertex.operands) key.add(operand);
    if (vertex.kind != Node::Kind::scan) continue;
    const ScanCode& scan = vertex.scan;
    key.add(scan.carry, scan.advance, scan.enter, scan.join, scan.resume, scan.neutral);
    key.add(vertex.order.exclusive, vertex.order.reverse, vertex.has_init);
  }
  for (const GraphOutput& output : outputs)
    key.add(output.vertex, output.access, output.may_overflow, output.staged, output.overlap, output.overlapped);
  for (const std::uint64_t size : size_classes) key.add(size);
  const Digest instructions = digest_of(std::span(code.instructions));
  key.add(instructions[0], instructions[1]);
  if (gpu) {
    key.add(gpu->architecture.number, gpu->multiprocessors, gpu->threads_per_multiprocessor, gpu->shared_bytes_opt_in,
            gpu->shared_bytes_per_multiprocessor);
    for (const TileShape tile : tiles) key.add(tile.threads, tile.items);
  }
  return key.digest();
}

}  // namespace sweep::dsl

namespace sweep::detail {

std::optional<Device> device_of(std::span<const Output> outputs) {
  const auto on_gpu = [](const Region& region) { return !region.device.is_host() && region.shape.size() > 0; };
  boost::container::small_vector<const Node*, 16> waiting;
  boost::unordered_flat_set<const Node*> seen;
  for (const Output& output : outputs) {
    if (on_gpu(output.destination)) return output.destination.device;
    waiting.push_back(output.node.get());
  }
  while (!waiting.empty()) {
    const Node* node = waiting.back();
    waiting.pop_back();
    if (on_gpu(node->region)) return node->region.device;
    for (const NodePtr& operand : node->operands)
      if (seen.insert(operand.get()).second) waiting.push_back(operand.get());
  }
  return std::nullopt;
}

}  // namespace sweep::detail
