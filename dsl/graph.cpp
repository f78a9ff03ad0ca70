#include "dsl/graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/flat_map.hpp>

#include "dsl/faults.hpp"
#include "dsl/job_numbers.hpp"
#include "dsl/overlap.hpp"

namespace sweep::dsl {
namespace {

// Whether two nodes of one kind give the same items, if their operands and their traced code are the same.
bool same_settings(const Node& a, const Node& b) {
  return a.kind == b.kind && a.element == b.element && a.shape.size() == b.shape.size() && a.first == b.first &&
         a.along == b.along && a.end == b.end && a.form == b.form && a.atomic == b.atomic &&
         a.digit_bits == b.digit_bits && a.data_dependent == b.data_dependent &&
         ((a.kind != Node::Kind::iota && a.kind != Node::Kind::view) ||
          Axes(a.shape, a.strides) == Axes(b.shape, b.strides));
}

std::int64_t end_of_view(const Node& view) {
  std::int64_t end = view.first + (view.shape.size() > 0 ? 1 : 0);
  for (int axis = 0; view.shape.size() > 0 && axis < view.shape.rank(); ++axis)
    end += (view.shape.extent(axis) - 1) * view.strides[axis];
  return end;
}

class GraphBuilder {
 public:
  GraphBuilder(bool on_gpu, Job& job) : on_gpu_(on_gpu), job_(job), numbers_(graph_, job, on_gpu) {
    constexpr std::size_t usual_vertices = 4;  // enough for one scan, and small enough for malloc's fastest path
    graph_.vertices.reserve(usual_vertices);
    graph_.size_classes.reserve(usual_vertices);
    graph_.code.instructions.reserve(6 * usual_vertices);
    graph_.code.parameters.reserve(sizeof(std::uint64_t) * usual_vertices);
    numbers_.length(1);
  }

  Graph build(std::span<const Output> outputs) && {
    for (const Output& output : outputs) graph_.outputs.push_back({.vertex = visit(*output.node)});
    for (std::size_t i = 0; i < outputs.size(); ++i) bind_destination(outputs[i], graph_.outputs[i]);
    numbers_.relate_lines();
    choose_streaming();
    job_.parameters.assign(graph_.code.parameters.begin(), graph_.code.parameters.end());
    for (Table& table : graph_.code.tables) {
      job_.tables.push_back(table.node.get());
      job_.owners.push_back(std::move(table.node));
    }
    return std::move(graph_);
  }

 private:
  struct Links {
    Function code;            // all that was traced for the vertex
    int latest_user = none;   // of those whose first operand it is
    int earlier_user = none;  // of its own first operand
  };

  [[nodiscard]] bool is_staged(const FlatRegion& region) const { return on_gpu_ && region.device.is_host(); }

  // A GPU's copy of host memory starts at the lowest item.
  Addressing addressing_of(const FlatRegion& region) {
    return numbers_.addressing(
        region.axes, reinterpret_cast<std::intptr_t>(region.data) - (is_staged(region) ? region.span().first : 0),
        region.item_bytes);
  }

  int visit(const Node& node) {
    if (node.kind == Node::Kind::reshape) return visit(*node.operands[0]);
    if (node.on_gpu && on_gpu_) return visit(*node.on_gpu);
    if (const auto found = visited_.find(&node); found != visited_.end()) return found->second;
    const int vertex = node.kind == Node::Kind::source ? add_source(node) : add_computed(node);
    visited_.emplace(&node, vertex);
    return vertex;
  }

  int append(const Node& node, Vertex&& vertex, Links links) {
    vertex.kind = node.kind;
    vertex.element = node.element;
    if (!node.data_dependent) vertex.length = numbers_.length(node.shape.size());
    graph_.vertices.push_back(std::move(vertex));
    job_.nodes.push_back(&node);
    links_.push_back(links);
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
    Vertex vertex;
    vertex.region = static_cast<int>(job_.regions.size());
    vertex.addressing = addressing_of(region);
    job_.regions.push_back(region);
    return sources_.emplace_back(append(node, std::move(vertex), Links{}));
  }

  int add_computed(const Node& node) {
    Vertex vertex;
    for (const NodePtr& operand : node.operands) vertex.operands.push_back(visit(*operand));

    // Traced for each run, since a lambda may read variables that have changed.
    std::vector<Instruction>& instructions = graph_.code.instructions;
    const std::size_t parameters = graph_.code.parameters.size();
    Function traced{static_cast<std::uint32_t>(instructions.size())};
    if (node.map) vertex.map = node.map->trace(graph_.code);
    if (node.scan) vertex.scan = node.scan->trace(graph_.code);
    traced.count = static_cast<std::uint32_t>(instructions.size()) - traced.first;
    if (const int twin = parameters == graph_.code.parameters.size() ? find_twin(node, vertex, traced) : none;
        twin != none) {
      instructions.resize(traced.first);
      return twin;
    }

    if (!graph_.code.tables.empty()) add_tables(vertex, traced);
    describe(node, vertex);
    const int index = static_cast<int>(job_.nodes.size());
    if (node.argument.convert) job_.scalars.push_back({index, parameters});
    const int earlier = std::exchange(latest_user_of(vertex), index);
    return append(node, std::move(vertex), {traced, none, earlier});
  }

  int& latest_user_of(const Vertex& vertex) {
    return vertex.operands.empty() ? latest_without_operands_ : links_[vertex.operands[0]].latest_user;
  }

  // Stages build the same heads again and again. As one vertex, they select one domain.
  int find_twin(const Node& node, const Vertex& vertex, Function traced) {
    constexpr int most_tries = 64;
    const auto code = std::as_bytes(instructions_of(graph_.code, traced));
    int other = latest_user_of(vertex);
    for (int tries = 0; other != none && tries < most_tries; ++tries, other = links_[other].earlier_user) {
      const Vertex& known = graph_.vertices[other];
      if (known.operands == vertex.operands && known.scan.carry == vertex.scan.carry &&
          same_settings(*job_.nodes[other], node) &&
          std::ranges::equal(std::as_bytes(instructions_of(graph_.code, links_[other].code)), code))
        return other;
    }
    return none;
  }

  void add_tables(Vertex& vertex, Function traced) {
    for (const Instruction& instruction : instructions_of(graph_.code, traced))
      if (const auto table = static_cast<int>(instruction.bits);
          instruction.opcode == Opcode::look_up && std::ranges::count(vertex.tables, table) == 0)
        vertex.tables.push_back(table);
    for (const int table : vertex.tables) {
      const Node& node = *graph_.code.tables[table].node;
      const int items = visit(node);
      graph_.vertices[items].read_apart = true;
      graph_.tables.resize(graph_.code.tables.size(), {none, false});
      graph_.tables[table] = {items, node.kind != Node::Kind::source};
    }
  }

  void describe(const Node& node, Vertex& vertex) {
    using enum Node::Kind;
    vertex.form = node.form;
    vertex.end = node.end;
    vertex.atomic = node.atomic;
    vertex.digit_bits = node.digit_bits;
    switch (node.kind) {
      case view: vertex.end_of_view = numbers_.number(end_of_view(node)); [[fallthrough]];
      case iota:
        vertex.first = numbers_.number(node.first);
        vertex.addressing = numbers_.addressing(Axes(node.shape, node.strides),
                                                node.kind == view ? node.first % vector_bytes * node.element->size : 0,
                                                node.element->size);
        break;
      case neighbour:
        vertex.first = numbers_.number(node.first);
        vertex.adjacent = std::abs(node.first) == 1 && node.shape.size() == node.operands[0]->shape.size();
        vertex.end = node.first > 0 ? End::last : End::first;
        break;
      case filter:
        if (node.first > 0) vertex.first = numbers_.length(node.first);
        break;
      case scan:
      case edge: vertex.line = numbers_.line(node.along, node.shape.size()); break;
      case ends: vertex.line = numbers_.line(node.along, node.operands[0]->shape.size()); break;
      case digit_counts:
      case digit_order: vertex.digit = static_cast<int>(node.first); break;
      default: break;
    }
    if (node.kind == view || node.kind == neighbour || node.kind == marks)
      graph_.vertices[vertex.operands[0]].read_apart = true;
  }

  // A streamed destination is written while the inputs are still being read.
  void choose_streaming() {
    double bytes = 0;
    for (const FlatRegion& region : job_.regions)
      if (is_staged(region) && region.data) bytes += static_cast<double>(region.span().end - region.span().first);
    graph_.streams = bytes > 0 && bytes >= static_cast<double>(streaming_threshold());
    for (GraphOutput& output : graph_.outputs) output.staged &= !graph_.streams;
  }

  void bind_destination(const Output& output, GraphOutput& bound) {
    const Shape& shape = output.node->shape;
    const Shape& room = output.destination.shape;
    FlatRegion region(output.destination, output.node->element->size);
    if (room.rank() > 1 && room != shape)
      throw ShapeError(
          fmt::format("a destination of shape {} cannot take shape {}", room.to_string(), shape.to_string()));
    if (std::ranges::count(std::span(region.axes.strides).first(region.axes.rank), 0) > 0)
      throw ShapeError("a destination cannot have a stride of 0");
    bound.may_overflow = region.size < shape.size();
    if (bound.may_overflow && !output.node->data_dependent) throw_small_destination(shape.size(), region.size);
    region.size = std::min(region.size, shape.size());

    bound.region = static_cast<int>(job_.regions.size());
    bound.capacity = numbers_.number(region.size);
    bound.addressing = addressing_of(region);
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
      const bool alone = output.overlap == GraphOutput::Overlap::none && !graph_.vertices[source].read_apart;
      output.overlap =
          alone && same_items(written, read) ? GraphOutput::Overlap::same_items : GraphOutput::Overlap::other;
      output.overlapped = source;
    }
  }

  bool on_gpu_;
  Job& job_;
  Graph graph_;
  JobNumbers numbers_;
  boost::container::small_flat_map<const Node*, int, 8> visited_;
  boost::container::small_vector<int, 8> sources_;
  boost::container::small_vector<Links, 8> links_;  // by vertex
  int latest_without_operands_ = none;
};

}  // namespace

Graph build_graph(std::span<const Output> outputs, bool on_gpu, Job& job) {
  return GraphBuilder(on_gpu, job).build(outputs);
}

}  // namespace sweep::dsl
