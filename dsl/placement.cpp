#include "dsl/placement.hpp"

#include <algorithm>
#include <map>

#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

// Scans and filters are tied to the earliest pass that can take them. Maps follow their operands.
class Placer {
 public:
  explicit Placer(const Graph& graph) : graph_(graph) {}

  Placements run() && {
    result_.vertices.reserve(graph_.vertices.size());
    for (const Vertex& vertex : graph_.vertices) result_.vertices.push_back(place(vertex));
    for (const GraphOutput& output : graph_.outputs)
      if (!is_plain_copy(graph_, output)) give_home(result_.vertices[output.vertex]);
    return std::move(result_);
  }

 private:
  int set_of(int length, int parent, int mask) {
    const auto [entry, is_new] = known_sets_.try_emplace({length, parent, mask}, static_cast<int>(result_.sets.size()));
    if (is_new && parent == none) result_.sets.push_back({{length}, length});
    else if (is_new) result_.sets.push_back({{result_.length_slots++, true}, result_.sets[parent].bound, parent, mask});
    return entry->second;
  }

  int fixed(int length) { return set_of(length, none, none); }
  int selected(int parent, int mask) { return set_of(none, parent, mask); }

  // The first operand of a fixed length sets the items, or else the first that does not broadcast.
  int common_set(std::span<const int> operands) {
    int common = fixed(Graph::one);
    for (const int operand : operands) {
      const int set = result_.vertices[operand].items;
      if (result_.is_single(set)) continue;
      if (result_.is_single(common) || (result_.sets[common].parent != none && result_.sets[set].parent == none))
        common = set;
    }
    return common;
  }

  // Sets `pass` only if that pass's loop can hand over all the operands.
  Placement gather(const Vertex& vertex) {
    const std::span items = std::span(vertex.operands.data(), vertex.operands.size() - (vertex.has_init ? 1 : 0));
    Placement placement;
    placement.items = placement.reads = common_set(items);
    int earliest = static_cast<int>(result_.passes.size());
    for (std::size_t i = 0; i < vertex.operands.size(); ++i) {
      const Placement& operand = result_.vertices[vertex.operands[i]];
      const bool in_step = operand.items == placement.reads && i < items.size();
      placement.after = std::max({placement.after, operand.after, in_step ? none : operand.pass});
      if (in_step) placement.pass = std::max(placement.pass, operand.pass);
      if (result_.is_single(operand.items)) continue;
      earliest = std::min(earliest, in_step ? operand.pass : none);
      if (!in_step)
        placement.checks.push_back(
            {Fault::lengths_differ, result_.sets[placement.reads].length, result_.sets[operand.items].length});
    }
    // Items that a filter keeps have no index until their pass ends, so they cannot meet items from memory.
    const bool lacks_index = placement.pass != none && result_.passes[placement.pass].items != placement.reads;
    if (placement.pass <= placement.after || (lacks_index && earliest != placement.pass)) postpone(placement);
    return placement;
  }

  static void postpone(Placement& placement) {
    placement.after = std::max(placement.after, std::exchange(placement.pass, none));
  }

  bool admits(int pass, std::optional<bool> reverse) {
    std::optional<bool>& direction = result_.passes[pass].reverse;
    if (!direction) direction = reverse;
    return !reverse || direction == reverse;
  }

  int find_pass(Placement placement, int items, std::optional<bool> reverse) {
    if (placement.pass != none && admits(placement.pass, reverse)) return placement.pass;
    bool met_other_direction = placement.pass != none;
    postpone(placement);
    const int count = static_cast<int>(result_.passes.size());
    for (int pass = placement.after + 1; pass < count; ++pass) {
      if (result_.passes[pass].items != items) continue;
      if (admits(pass, reverse)) return pass;
      met_other_direction = true;
    }
    const char* reason = count == 0                ? ""
                         : met_other_direction     ? "it runs in the other direction"
                         : placement.after != none ? "it needs the finished result of an earlier pass"
                                                   : "it runs over another length";
    result_.passes.push_back({items, reverse, reason});
    return count;
  }

  void give_home(Placement& placement) {
    if (placement.home == none) placement.home = find_pass(placement, placement.items, std::nullopt);
  }

  Placement place_slice(const Vertex& vertex) {
    Placement& whole = result_.vertices[vertex.operands[0]];
    give_home(whole);
    Placement placement;
    placement.items = placement.reads = fixed(vertex.length);
    placement.after = whole.home;
    if (const Quantity length = result_.sets[whole.items].length; length.on_device)
      placement.checks.push_back({Fault::slice_out_of_range, {vertex.end}, length});
    return placement;
  }

  Placement place(const Vertex& vertex) {
    if (vertex.kind == Node::Kind::slice) return place_slice(vertex);
    Placement placement = gather(vertex);
    switch (vertex.kind) {
      case Node::Kind::map:
        placement.may_be_faulty =
            may_divide_by_zero(graph_.code, vertex.map) ||
            std::ranges::any_of(vertex.operands, [&](int operand) { return result_.vertices[operand].may_be_faulty; });
        break;
      case Node::Kind::scan: placement.pass = find_pass(placement, placement.reads, vertex.order.reverse); break;
      case Node::Kind::filter:
        placement.pass = find_pass(placement, placement.reads, false);  // the places of kept items are a forward scan
        placement.items = selected(placement.reads, vertex.operands[1]);
        break;
      case Node::Kind::last:
        placement.after = placement.home = find_pass(placement, placement.reads, std::nullopt);
        placement.pass = none;
        placement.items = fixed(Graph::one);
        break;
      default: placement.items = placement.reads = fixed(vertex.length);
    }
    if (placement.pass != none) placement.home = placement.pass;
    return placement;
  }

  const Graph& graph_;
  Placements result_;
  std::map<std::array<int, 3>, int> known_sets_;
};

}  // namespace

bool is_plain_copy(const Graph& graph, const GraphOutput& output) {
  const Vertex& vertex = graph.vertices[output.vertex];
  return vertex.kind == Node::Kind::source && vertex.access < Access::strided && output.access < Access::strided &&
         output.overlap == GraphOutput::Overlap::none;
}

Placements place(const Graph& graph) { return Placer(graph).run(); }

}  // namespace sweep::dsl
