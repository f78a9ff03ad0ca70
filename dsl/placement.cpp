#include "dsl/placement.hpp"

#include <algorithm>
#include <map>

#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

using Kind = Node::Kind;

// Scans and filters are tied to the earliest pass that can take them. Maps follow their operands.
class Placer {
 public:
  explicit Placer(const Graph& graph) : graph_(graph) {}

  Placements run() && {
    std::vector<bool> is_base(graph_.vertices.size());
    for (const Vertex& vertex : graph_.vertices)
      if (vertex.kind == Kind::scatter) is_base[vertex.operands[0]] = true;
    result_.vertices.reserve(graph_.vertices.size());
    for (const Vertex& vertex : graph_.vertices) {
      result_.vertices.push_back(place(vertex));
      if (is_base[current() - 1]) place_base(current() - 1);
    }
    for (const GraphOutput& output : graph_.outputs)
      if (!is_plain_copy(graph_, output)) home_of(output.vertex);
    return std::move(result_);
  }

 private:
  [[nodiscard]] int current() const { return static_cast<int>(result_.vertices.size()); }
  [[nodiscard]] int pass_count() const { return static_cast<int>(result_.passes.size()); }

  int set_of(int length, int parent, int mask) {
    const auto [entry, is_new] = known_sets_.try_emplace({length, parent, mask}, static_cast<int>(result_.sets.size()));
    if (is_new && parent == none) result_.sets.push_back({{length}, length});
    else if (is_new)
      result_.sets.push_back({{result_.length_slots++, true}, result_.sets[parent].bound, parent, current()});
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
  Placement gather(const Vertex& vertex, std::span<const int> operands, int after = none) {
    Placement placement;
    const bool has_own_length = vertex.kind == Kind::map && vertex.length != none;
    placement.items = placement.reads = has_own_length ? fixed(vertex.length) : common_set(operands);
    placement.after = after;
    for (const int table : vertex.tables)
      placement.after = std::max(placement.after, stored(graph_.tables[table].vertex, graph_.tables[table].row_major));
    int earliest = pass_count();
    for (const int& index : operands) {
      const Placement& operand = result_.vertices[index];
      const bool is_first_state =
          vertex.form.has_init && &index == &operands.back() && result_.is_single(operand.items);
      const bool in_step = operand.items == placement.reads && !is_first_state;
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

  Placement gather(const Vertex& vertex) { return gather(vertex, {vertex.operands.data(), vertex.operands.size()}); }

  static void postpone(Placement& placement) {
    placement.after = std::max(placement.after, std::exchange(placement.pass, none));
  }

  [[nodiscard]] Needs along(int line) const {
    if (line == none) return {};
    return graph_.lines[line].is_row() ? Needs{.rows = {line}} : Needs{.down = line};
  }

  // A matrix whose tiles would hold few items each, and wait for each other in one long chain.
  [[nodiscard]] bool is_ribbon(int pass, int down) const {
    constexpr std::int64_t least_width = 1 << 17;
    constexpr std::int64_t most_rows = 32;
    const std::int64_t width = graph_.lines[down].stride_size.at_most;
    return width >= least_width && graph_.most_of(result_.sets[result_.passes[pass].items].bound) / width <= most_rows;
  }

  // Adds a stage's needs to a pass's, or says why they do not go together.
  const char* join(int pass, const Needs& needs) {
    Needs both = result_.passes[pass].needs;
    if (needs.reverse && both.reverse && needs.reverse != both.reverse) return "it runs in the other direction";
    if (needs.reverse) both.reverse = needs.reverse;
    both.flat |= needs.flat;
    both.rows.insert(both.rows.end(), needs.rows.begin(), needs.rows.end());
    if (both.down == none) both.down = needs.down;
    if ((needs.down != none && needs.down != both.down) ||
        (both.down != none && (both.flat || !rows_fit(graph_, both.rows, both.down))))
      return "it runs along another axis";
    if (both.down != none && !both.rows.empty() && is_ribbon(pass, both.down))
      return "so few rows of that length are faster in a pass of their own";
    result_.passes[pass].needs = std::move(both);
    return nullptr;
  }

  int find_pass(Placement placement, int items, const Needs& needs) {
    const char* reason = nullptr;
    if (placement.pass != none) {
      reason = join(placement.pass, needs);
      if (!reason) return placement.pass;
    }
    postpone(placement);
    for (int pass = placement.after + 1; pass < pass_count(); ++pass) {
      if (result_.passes[pass].items != items) continue;
      reason = result_.passes[pass].closed ? "a scatter needs its base first" : join(pass, needs);
      if (!reason) return pass;
    }
    if (!reason)
      reason =
          placement.after != none ? "it needs the finished result of an earlier pass" : "it runs over another length";
    return add_pass({items, needs, reason});
  }

  int add_pass(PassOutline outline) {
    if (result_.passes.empty()) outline.reason.clear();
    result_.passes.push_back(std::move(outline));
    return pass_count() - 1;
  }

  int home_of(int vertex) {
    Placement& placement = result_.vertices[vertex];
    if (placement.home == none) placement.home = find_pass(placement, placement.items, {});
    return placement.home;
  }

  // The pass after which a vertex is in memory.
  int stored(int index, bool row_major) {
    const Vertex& vertex = graph_.vertices[index];
    return vertex.kind == Kind::source && (!row_major || vertex.addressing.is_packed()) ? none : home_of(index);
  }

  // A base gets its pass early and alone, so that the stages that find the places share the scatter's.
  void place_base(int vertex) {
    const int before = pass_count();
    if (home_of(vertex) == before) result_.passes.back().closed = true;
  }

  // A vertex that is read from memory, or worked out from its index. `like` lends it a length that the data decides.
  Placement from_outside(const Vertex& vertex, int after, int like = none) {
    Placement placement;
    placement.items = placement.reads = vertex.length != none ? fixed(vertex.length) : result_.vertices[like].items;
    placement.after = after;
    if (vertex.length == none)
      placement.after = std::max(after, result_.vertices[result_.sets[placement.items].filter].pass);
    return placement;
  }

  Placement place_view(const Vertex& vertex) {
    Placement placement = from_outside(vertex, stored(vertex.operands[0], true));
    if (const Quantity length = result_.sets[result_.vertices[vertex.operands[0]].items].length; length.on_device)
      placement.checks.push_back({Fault::slice_out_of_range, {vertex.end_of_view}, length});
    return placement;
  }

  Placement place_neighbour(const Vertex& vertex) {
    const int items = vertex.operands[0];
    return from_outside(vertex, is_addressable(graph_.vertices[items]) ? result_.vertices[items].after : home_of(items),
                        items);
  }

  Placement place_map(const Vertex& vertex) {
    Placement placement = gather(vertex);
    placement.may_be_faulty =
        may_fault(graph_.code, vertex.map) ||
        std::ranges::any_of(vertex.operands, [&](int operand) { return result_.vertices[operand].may_be_faulty; });
    placement.ends = common_ends(vertex, placement);
    placement.home = placement.ends != none ? placement.after : placement.pass;
    return placement;
  }

  // A map of reductions that end together, and of earlier scalars, can be worked out where they end.
  [[nodiscard]] int common_ends(const Vertex& map, const Placement& placement) const {
    if (!map.tables.empty()) return none;
    int common = none;
    for (const int index : map.operands) {
      const Placement& operand = result_.vertices[index];
      if (result_.is_single(operand.items) && std::max(operand.pass, operand.after) < placement.after) continue;
      if (operand.ends == none || operand.home != placement.after || operand.items != placement.items) return none;
      if (common == none) common = operand.ends;
      const Vertex& first = graph_.vertices[common];
      if (first.line != graph_.vertices[operand.ends].line || first.end != graph_.vertices[operand.ends].end)
        return none;
    }
    return common;
  }

  Placement place_ends(const Vertex& vertex) {
    int after = none;
    if (vertex.operands.size() > 1) {
      const Placement& if_empty = result_.vertices[vertex.operands[1]];
      after = std::max(if_empty.pass, if_empty.after);
    }
    Placement placement = gather(vertex, {vertex.operands.data(), 1}, after);
    placement =
        only_in_memory(placement, find_pass(placement, placement.reads, along(vertex.line)), fixed(vertex.length));
    if (!result_.sets[placement.reads].length.on_device && !result_.vertices[vertex.operands[0]].may_be_faulty)
      placement.ends = current();
    return placement;
  }

  static Placement only_in_memory(Placement placement, int pass, int items) {
    placement.after = placement.home = pass;
    placement.pass = none;
    placement.items = items;
    return placement;
  }

  Placement place_digits(const Vertex& vertex) {
    const bool counts = vertex.kind == Kind::digit_counts;
    for (const int operand : vertex.operands) home_of(operand);
    Placement placement;
    placement.reads = result_.vertices[vertex.operands[counts ? 1 : 0]].items;
    const int pass = add_pass({placement.reads,
                               {},
                               "a scatter's items are sorted by place, a digit at a time",
                               counts ? Pass::Kind::digit_counts : Pass::Kind::digit_order,
                               true});
    return only_in_memory(placement, pass, counts ? fixed(vertex.length) : placement.reads);
  }

  Placement in_loop(Placement placement, const Needs& needs) {
    placement.pass = placement.home = find_pass(placement, placement.reads, needs);
    return placement;
  }

  Placement place(const Vertex& vertex) {
    switch (vertex.kind) {
      case Kind::view: return place_view(vertex);
      case Kind::neighbour: return place_neighbour(vertex);
      case Kind::marks:
        return in_loop(from_outside(vertex, stored(vertex.operands[0], false), vertex.operands.back()), {.flat = true});
      case Kind::map: return place_map(vertex);
      case Kind::scan: {
        Needs needs = along(vertex.line);
        needs.reverse = vertex.form.reverse;
        needs.flat = vertex.line == none;
        return in_loop(gather(vertex), needs);
      }
      case Kind::filter: {
        Placement placement = in_loop(gather(vertex), {false, true});  // the places of kept items are a forward scan
        placement.items = selected(placement.reads, vertex.operands[1]);
        if (vertex.first != none) result_.sets[placement.items].bound = vertex.first;
        return placement;
      }
      case Kind::ends: return place_ends(vertex);
      case Kind::scatter: {
        Placement placement = gather(vertex, {&vertex.operands[1], 2}, home_of(vertex.operands[0]));
        if (vertex.atomic == distinct_places) postpone(placement);  // its places rise, which stripes make use of
        Needs needs;
        if (vertex.atomic[0] == '\0') needs.reverse = false;  // the order of its items matters
        return only_in_memory(placement, find_pass(placement, placement.reads, needs), fixed(vertex.length));
      }
      case Kind::digit_counts:
      case Kind::digit_order: return place_digits(vertex);
      default: return from_outside(vertex, none, vertex.operands.empty() ? none : vertex.operands[0]);
    }
  }

  const Graph& graph_;
  Placements result_;
  std::map<std::array<int, 3>, int> known_sets_;
};

}  // namespace

bool is_plain_copy(const Graph& graph, const GraphOutput& output) {
  const Vertex& vertex = graph.vertices[output.vertex];
  return vertex.kind == Kind::source && vertex.addressing.is_packed() && output.addressing.is_packed() &&
         output.overlap == GraphOutput::Overlap::none;
}

bool is_addressable(const Vertex& vertex) {
  return vertex.kind == Kind::source || vertex.kind == Kind::iota || vertex.kind == Kind::view;
}

bool rows_fit(const Graph& graph, const std::vector<int>& rows, int down) {
  return std::ranges::all_of(rows, [&](int row) { return has_bit(graph.lines[row].divides, down); });
}

Placements place(const Graph& graph) { return Placer(graph).run(); }

}  // namespace sweep::dsl
