// The second half of planning: the steps of each pass, and the memory between passes.
#include "dsl/planner.hpp"

#include <algorithm>
#include <map>

#include "dsl/faults.hpp"
#include "dsl/placement.hpp"
#include "dsl/rooms.hpp"

namespace sweep::dsl {
namespace {

using Kind = Node::Kind;

template <class T>
int append(std::vector<T>& list, T entry) {
  list.push_back(std::move(entry));
  return static_cast<int>(list.size()) - 1;
}

void add_check(std::vector<Check>& checks, const Check& check) {
  if (std::ranges::find(checks, check) == checks.end()) checks.push_back(check);
}

// Passes are filled from the last to the first, since what a pass loads is what earlier ones must store.
class Planner {
 public:
  explicit Planner(const Graph& graph)
      : graph_(graph),
        placed_(place(graph)),
        buffers_(graph.vertices.size(), none),
        sources_(graph.vertices.size(), none),
        last_reader_(graph.vertices.size(), none),
        owed_(placed_.passes.size()) {}

  Plan run() && {
    plan_.length_slots = placed_.length_slots;
    plan_.may_fault = may_any_fault();
    plan_.streams = graph_.streams;
    plan_.overwrites_input = std::ranges::any_of(
        graph_.outputs, [](const GraphOutput& output) { return output.overlap != GraphOutput::Overlap::none; });
    plan_.lines = graph_.lines;
    plan_.tables.resize(graph_.tables.size());
    plan_.passes.resize(placed_.passes.size());
    for (const GraphOutput& output : graph_.outputs) add_output(output);
    for (current_ = static_cast<int>(placed_.passes.size()) - 1; current_ >= 0; --current_) fill_pass();
    for (Pass& each : plan_.passes) each.chunked = graph_.streams && each.kind == Pass::Kind::loop && each.down == none;
    keep_first_counts();
    share_rooms(plan_);
    return std::move(plan_);
  }

 private:
  struct Owed {
    int vertex;
    int buffer;                 // none if only its length is wanted
    const GraphOutput* output;  // null for a temporary
  };

  [[nodiscard]] Pass& pass() { return plan_.passes[current_]; }
  [[nodiscard]] const ItemSet& items_of(int vertex) const { return placed_.sets[placed_.vertices[vertex].items]; }

  [[nodiscard]] bool may_any_fault() const {
    for (std::size_t i = 0; i < graph_.vertices.size(); ++i) {
      const Vertex& vertex = graph_.vertices[i];
      const Placement& placement = placed_.vertices[i];
      if (placement.may_be_faulty || !placement.checks.empty() || may_lack_end(static_cast<int>(i)) ||
          vertex.kind == Kind::marks || may_fault(graph_.code, vertex.scan.advance) ||
          may_fault(graph_.code, vertex.map))
        return true;
    }
    return std::ranges::any_of(graph_.outputs, &GraphOutput::may_overflow);
  }

  [[nodiscard]] bool may_lack_end(int index) const {
    const Vertex& vertex = graph_.vertices[index];
    return vertex.kind == Kind::ends && vertex.operands.size() == 1 && items_of(vertex.operands[0]).length.on_device;
  }

  int add_temporary(int vertex) {
    return append(plan_.buffers, {graph_.vertices[vertex].element, items_of(vertex).bound});
  }

  void owe(int vertex, int buffer, const GraphOutput* output = nullptr) {
    owed_[placed_.vertices[vertex].home].push_back({vertex, buffer, output});
  }

  // The memory that holds a vertex: an input, an output, or a temporary that its own pass is asked to fill.
  int buffer_of(int index, bool row_major = false) {
    const Vertex& vertex = graph_.vertices[index];
    if (vertex.kind == Kind::source && (!row_major || vertex.addressing.is_packed())) {
      if (sources_[index] == none)
        sources_[index] = append(plan_.buffers, {vertex.element, vertex.length, vertex.region, vertex.addressing});
      return sources_[index];
    }
    if (buffers_[index] == none) owe(index, buffers_[index] = add_temporary(index));
    return buffers_[index];
  }

  void add_output(const GraphOutput& output) {
    const Vertex& vertex = graph_.vertices[output.vertex];
    const int buffer = append(plan_.buffers, {vertex.element, output.capacity, output.region, output.addressing});
    plan_.outputs.push_back({buffer, items_of(output.vertex).length});
    if (is_plain_copy(graph_, output)) return plan_.copies.push_back({buffer_of(output.vertex), buffer, vertex.length});
    owe(output.vertex, buffer, &output);
    if (output.addressing.access == Access::aligned && output.overlap == GraphOutput::Overlap::none &&
        !output.may_overflow)
      buffers_[output.vertex] = buffer;
  }

  void fill_pass() {
    const PassOutline& outline = placed_.passes[current_];
    pass().kind = outline.kind;
    pass().length = placed_.sets[outline.items].length;
    pass().bound = placed_.sets[outline.items].bound;
    pass().reverse = outline.needs.reverse.value_or(false);
    pass().reason = outline.reason;
    steps_.clear();
    edges_.clear();
    domains_ = {{outline.items, root_domain}};
    for (const Owed& owed : owed_[current_]) add_store(owed);
    choose_width(outline.needs);
    pass().only_last = !graph_.streams && std::ranges::none_of(pass().steps, &Step::may_be_faulty) &&
                       !outline.needs.reverse && !outline.needs.flat &&
                       std::ranges::all_of(pass().stores, [&](const Store& store) {
                         return store.kind == Store::Kind::ends && pass().steps[store.edge].line == none &&
                                pass().steps[store.edge].end == End::last;
                       });
  }

  // A transposed view is read or written fastest in tiles of a matrix, even if no scan runs down it.
  void choose_width(const Needs& needs) {
    pass().down = needs.down;
    const auto consider = [&](const Addressing& addressing) {
      if (pass().down == none && !needs.flat && !pass().length.on_device && addressing.row != none &&
          rows_fit(graph_, needs.rows, addressing.row))
        pass().down = addressing.row;
    };
    for (const Step& step : pass().steps)
      if (step.kind == Step::Kind::load && step.shift == none) consider(step.addressing);
    for (const Store& store : pass().stores)
      if (store.kind == Store::Kind::items) consider(plan_.buffers[store.buffer].addressing);
    // Each row of a matrix is scanned on its own.
    for (Step& step : pass().steps)
      if (step.restart != none && has_bit(graph_.lines[step.line].equals, pass().down) && !has_many_inits(step))
        step.restart = none;
  }

  void add_store(const Owed& owed) {
    const Placement& placement = placed_.vertices[owed.vertex];
    const Vertex& vertex = graph_.vertices[owed.vertex];
    int buffer = owed.buffer;
    Store store = vertex.kind == Kind::ends || placement.ends != none ? ends_store(owed.vertex)
                  : vertex.kind == Kind::scatter                      ? scatter_store(owed.vertex)
                  : pass().kind != Pass::Kind::loop                   ? digits_store(owed.vertex)
                                                                      : items_store(owed);
    if (owed.output && owed.output->overlap != GraphOutput::Overlap::none && !owed.output->staged) {
      if (store.kind == Store::Kind::items && can_overwrite(*owed.output)) pass().in_place = true;
      else buffer = add_commit(owed);
    }
    if (vertex.kind == Kind::scatter || vertex.kind == Kind::digit_counts) owe(vertex.operands[0], buffer);
    store.buffer = buffer;
    pass().stores.push_back(store);
  }

  Store store_of(Store::Kind kind, int step) {
    return {.kind = kind, .step = step, .domain = std::max(pass().steps[step].domain, root_domain)};
  }

  // Gives the checks that can see the length of a store's items: after the loop, if it is this pass that finds it.
  std::vector<Check>& count_items(const Store& store, Quantity length) {
    if (store.domain == root_domain) return pass().checks;
    pass().domains[store.domain].length_slot = length.index;
    return pass().final_checks;
  }

  Store items_store(const Owed& owed) {
    const Store store = store_of(owed.buffer == none ? Store::Kind::count : Store::Kind::items, step_for(owed.vertex));
    const Quantity length = items_of(owed.vertex).length;
    std::vector<Check>& checks = count_items(store, length);
    if (owed.output && owed.output->may_overflow)
      add_check(checks, {Fault::small_destination, length, {owed.output->capacity}});
    return store;
  }

  Store ends_store(int index) {
    const int ends = placed_.vertices[index].ends != none ? placed_.vertices[index].ends : index;
    const Vertex& vertex = graph_.vertices[ends];
    Store store = store_of(Store::Kind::ends, step_at_ends(index));
    const Quantity length = items_of(vertex.operands[0]).length;
    std::vector<Check>& checks = count_items(store, length);
    if (may_lack_end(ends)) add_check(checks, {Fault::last_of_nothing, {Graph::one}, length});
    store.only_ends_fault = index != ends;
    if (vertex.operands.size() > 1) store.other = step_for(vertex.operands[1]);
    if (store.domain == root_domain) store.edge = edge_step(vertex.line, vertex.end);
    return store;
  }

  // The step that has a vertex's items where its lines end.
  int step_at_ends(int index) {
    const Vertex& vertex = graph_.vertices[index];
    if (vertex.kind == Kind::ends && placed_.vertices[index].home == current_) return step_for(vertex.operands[0]);
    if (placed_.vertices[index].ends == none || placed_.vertices[index].home != current_) return step_for(index);
    return remembered(index, Use::at_ends, [&] { return computed(index, &Planner::step_at_ends); });
  }

  Store scatter_store(int index) {
    const Vertex& vertex = graph_.vertices[index];
    add_needs_of(index);
    Store store = store_of(Store::Kind::scatter, step_for(vertex.operands[2]));
    store.other = step_for(vertex.operands[1]);
    store.domain = std::max(store.domain, pass().steps[store.other].domain);
    store.vertex = index;
    return store;
  }

  // Its steps load the items, and then their counts.
  Store digits_store(int index) {
    const Vertex& vertex = graph_.vertices[index];
    Store store = store_of(Store::Kind::items, load_step(vertex.operands[vertex.kind == Kind::digit_counts ? 1 : 0]));
    if (vertex.kind == Kind::digit_order) store.other = load_step(vertex.operands[1]);
    store.vertex = index;
    return store;
  }

  // Each item is read before it is written, nothing reads it later, and no fault can leave the input half changed.
  [[nodiscard]] bool can_overwrite(const GraphOutput& output) const {
    return output.overlap == GraphOutput::Overlap::same_items && !plan_.may_fault &&
           !placed_.is_single(placed_.vertices[output.vertex].items) && !items_of(output.vertex).length.on_device &&
           last_reader_[output.overlapped] <= current_;
  }

  // Gives a temporary that a pass at the very end copies to the destination.
  int add_commit(const Owed& owed) {
    const int temporary = add_temporary(owed.vertex);
    Step load;
    load.element = graph_.vertices[owed.vertex].element;
    load.buffer = temporary;
    Pass commit;
    commit.length = items_of(owed.vertex).length;
    commit.bound = items_of(owed.vertex).bound;
    commit.needs_no_fault = plan_.may_fault;
    commit.steps = {load};
    commit.stores = {{.step = 0, .buffer = owed.buffer}};
    commit.reason = "the destination overlaps an input";
    plan_.passes.push_back(std::move(commit));
    return temporary;
  }

  enum class Use : std::uint8_t { computed, loaded, at_ends };

  int remembered(int index, Use use, const auto& make) {
    if (const auto found = steps_.find({index, use}); found != steps_.end()) return found->second;
    Step step = make();
    step.vertex = index;
    step.element = graph_.vertices[index].element;
    return steps_[{index, use}] = append(pass().steps, std::move(step));
  }

  int step_for(int index) {
    const Vertex& vertex = graph_.vertices[index];
    const Placement& placement = placed_.vertices[index];
    if (vertex.kind == Kind::edge) {
      owe_length(index);
      return edge_step(vertex.line, vertex.end);
    }
    if (vertex.kind == Kind::neighbour) return remembered(index, Use::computed, [&] { return neighbour(index); });
    if (vertex.kind == Kind::marks && placement.pass == current_)
      return remembered(index, Use::computed, [&] { return marks(index); });
    // A value that may be faulty is never stored for later: a later `where` may yet discard it.
    const bool computes =
        placement.pass == current_ || (vertex.kind == Kind::map && (placement.pass == none || placement.may_be_faulty));
    return computes ? remembered(index, Use::computed, [&] { return computed(index, &Planner::step_for); })
                    : load_step(index);
  }

  int load_step(int index) {
    return remembered(index, Use::loaded, [&] { return loaded(index); });
  }

  int edge_step(int line, End end) {
    const auto [entry, is_new] = edges_.try_emplace({line, end});
    if (!is_new) return entry->second;
    Step step;
    step.kind = Step::Kind::edge;
    step.element = layout_of<bool>();
    step.line = line;
    step.end = end;
    return entry->second = append(pass().steps, std::move(step));
  }

  // For a vertex that needs nothing of a filter but the number of items that it keeps.
  void owe_length(int index) {
    if (items_of(index).length.on_device) owe(items_of(index).filter, none);
  }

  Step loaded(int index) {
    const Vertex& vertex = graph_.vertices[index];
    Step step;
    step.domain = placed_.is_single(placed_.vertices[index].items) ? uniform : root_domain;
    if (is_addressable(vertex)) {
      step.first = vertex.first;
      step.addressing = vertex.addressing;
    }
    if (vertex.kind == Kind::iota) {
      step.kind = Step::Kind::iota;
    } else if (vertex.kind == Kind::view) {
      add_needs_of(index);
      step.buffer = buffer_of(vertex.operands[0], true);
      if (plan_.buffers[step.buffer].addressing.access != Access::aligned) step.addressing = unaligned(step.addressing);
    } else {
      step.buffer = buffer_of(index);
    }
    last_reader_[index] = std::max(last_reader_[index], current_);
    return step;
  }

  static Addressing unaligned(Addressing addressing) {
    if (addressing.access == Access::aligned) addressing.access = Access::contiguous;
    if (addressing.access == Access::aligned_rows) addressing.access = Access::scattered;
    return addressing;
  }

  Step neighbour(int index) {
    const Vertex& vertex = graph_.vertices[index];
    Step step = loaded(vertex.operands[0]);
    step.shift = vertex.first;
    step.count = items_of(vertex.operands[0]).length;
    step.end = vertex.end;
    if (vertex.adjacent && step.kind == Step::Kind::load) step.beside = load_step(vertex.operands[0]);
    return step;
  }

  Step marks(int index) {
    const Vertex& vertex = graph_.vertices[index];
    owe_length(index);
    Step step;
    step.kind = Step::Kind::marks;
    step.buffer = buffer_of(vertex.operands[0]);
    step.addressing = plan_.buffers[step.buffer].addressing;
    step.count = items_of(vertex.operands[0]).length;
    step.end = vertex.end;
    return step;
  }

  void add_needs_of(int index) {
    for (const Check& check : placed_.vertices[index].checks) add_check(pass().checks, check);
    for (const int number : graph_.vertices[index].tables) {
      const GraphTable& table = graph_.tables[number];
      plan_.tables[number] = {buffer_of(table.vertex, table.row_major), items_of(table.vertex).length};
      if (std::ranges::count(pass().tables, number) == 0) pass().tables.push_back(number);
    }
  }

  [[nodiscard]] bool has_many_inits(const Step& scan) {
    return graph_.vertices[scan.vertex].form.has_init && pass().steps[scan.operands.back()].domain != uniform;
  }

  Step computed(int index, int (Planner::*step_of)(int)) {
    const Vertex& vertex = graph_.vertices[index];
    const Placement& placement = placed_.vertices[index];
    add_needs_of(index);
    Step step;
    step.vertex = index;
    step.kind = vertex.kind == Kind::map    ? Step::Kind::map
                : vertex.kind == Kind::scan ? Step::Kind::scan
                                            : Step::Kind::filter;
    step.may_be_faulty = placement.may_be_faulty;
    step.domain = step.kind == Step::Kind::map ? uniform : root_domain;
    for (const int operand : vertex.operands) {
      step.operands.push_back((this->*step_of)(operand));
      step.domain = std::max(step.domain, pass().steps[step.operands.back()].domain);
    }
    step.line = vertex.line;
    if (step.line != none && (graph_.lines[step.line].repeats || has_many_inits(step)))
      step.restart = edge_step(step.line, vertex.form.reverse ? End::last : End::first);
    if (step.kind == Step::Kind::filter) {
      const auto [entry, is_new] = domains_.try_emplace(placement.items);
      if (is_new) entry->second = append(pass().domains, {step.domain, step.operands[1]});
      step.domain = entry->second;
    }
    return step;
  }

  // Only the first pass that finds a length writes it, so that no pass writes a length that it also reads.
  void keep_first_counts() {
    std::vector<bool> written(plan_.length_slots);
    for (Pass& each : plan_.passes)
      for (Domain& domain : each.domains) {
        if (domain.length_slot == none) continue;
        if (written[domain.length_slot]) domain.length_slot = none;
        else written[domain.length_slot] = true;
      }
  }

  const Graph& graph_;
  Placements placed_;
  Plan plan_;
  std::vector<int> buffers_;             // by vertex
  std::vector<int> sources_;             // by vertex
  std::vector<int> last_reader_;         // by vertex
  std::vector<std::vector<Owed>> owed_;  // by pass

  int current_ = none;
  std::map<std::pair<int, Use>, int> steps_;  // of the current pass, by vertex
  std::map<std::pair<int, End>, int> edges_;  // of the current pass, by line
  std::map<int, int> domains_;                // of the current pass, by ItemSet
};

}  // namespace

Plan plan_passes(const Graph& graph) { return Planner(graph).run(); }

}  // namespace sweep::dsl
