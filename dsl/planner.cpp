// The second half of planning: the steps of each pass, and the memory between passes.
#include "dsl/planner.hpp"

#include <algorithm>
#include <map>

#include "dsl/faults.hpp"
#include "dsl/placement.hpp"

namespace sweep::dsl {
namespace {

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
        last_reader_(graph.vertices.size(), none),
        owed_(placed_.passes.size()) {}

  Plan run() && {
    plan_.length_slots = placed_.length_slots;
    plan_.may_fault = may_fault();
    plan_.passes.resize(placed_.passes.size());
    for (const GraphOutput& output : graph_.outputs) add_output(output);
    for (current_ = static_cast<int>(placed_.passes.size()) - 1; current_ >= 0; --current_) fill_pass();
    keep_first_counts();
    return std::move(plan_);
  }

 private:
  struct Owed {
    int vertex;
    int buffer;
    const GraphOutput* output;  // null for a temporary
  };

  [[nodiscard]] Pass& pass() { return plan_.passes[current_]; }
  [[nodiscard]] const ItemSet& items_of(int vertex) const { return placed_.sets[placed_.vertices[vertex].items]; }

  [[nodiscard]] bool may_fault() const {
    for (std::size_t i = 0; i < graph_.vertices.size(); ++i) {
      const Vertex& vertex = graph_.vertices[i];
      const Placement& placement = placed_.vertices[i];
      const bool may_lack_last = vertex.kind == Node::Kind::last && placed_.sets[placement.reads].length.on_device;
      if (placement.may_be_faulty || !placement.checks.empty() || may_lack_last ||
          may_divide_by_zero(graph_.code, vertex.scan.advance))
        return true;
    }
    return std::ranges::any_of(graph_.outputs, &GraphOutput::may_overflow);
  }

  int add_temporary(int vertex) {
    return append(plan_.buffers, {graph_.vertices[vertex].element, items_of(vertex).bound});
  }

  // The memory that holds a vertex: an input, or a temporary that its own pass is asked to fill.
  int buffer_of(int index) {
    if (buffers_[index] != none) return buffers_[index];
    const Vertex& vertex = graph_.vertices[index];
    if (vertex.kind == Node::Kind::source)
      return buffers_[index] = append(plan_.buffers, {vertex.element, vertex.length, vertex.region, vertex.access});
    owed_[placed_.vertices[index].home].push_back({index, add_temporary(index), nullptr});
    return buffers_[index] = static_cast<int>(plan_.buffers.size()) - 1;
  }

  void add_output(const GraphOutput& output) {
    const Vertex& vertex = graph_.vertices[output.vertex];
    const int buffer = append(plan_.buffers, {vertex.element, output.capacity, output.region, output.access});
    plan_.outputs.push_back({buffer, items_of(output.vertex).length});
    if (is_plain_copy(graph_, output)) plan_.copies.push_back({buffer_of(output.vertex), buffer, vertex.length});
    else owed_[placed_.vertices[output.vertex].home].push_back({output.vertex, buffer, &output});
  }

  void fill_pass() {
    const PassOutline& outline = placed_.passes[current_];
    pass().length = placed_.sets[outline.items].length;
    pass().bound = placed_.sets[outline.items].bound;
    pass().reverse = outline.reverse.value_or(false);
    pass().reason = outline.reason;
    steps_.clear();
    domains_ = {{outline.items, root_domain}};
    for (const Owed& owed : owed_[current_]) add_store(owed);
    pass().only_last = std::ranges::all_of(pass().stores, &Store::only_last) && !outline.reverse &&
                       std::ranges::none_of(pass().steps, &Step::may_be_faulty);
  }

  void add_store(const Owed& owed) {
    const Vertex& vertex = graph_.vertices[owed.vertex];
    const bool only_last = vertex.kind == Node::Kind::last;
    const int stored = only_last ? vertex.operands[0] : owed.vertex;
    Store store{step_for(stored), owed.buffer, only_last};

    const Quantity length = items_of(stored).length;
    const int domain = pass().steps[store.step].domain;
    const bool selects = domain > root_domain;
    if (selects) pass().domains[domain].length_slot = length.index;
    std::vector<Check>& checks = selects ? pass().final_checks : pass().checks;
    if (only_last && length.on_device) add_check(checks, {Fault::last_of_nothing, {Graph::one}, length});
    if (owed.output && owed.output->may_overflow)
      add_check(checks, {Fault::small_destination, length, {owed.output->capacity}});

    if (owed.output && owed.output->overlap != GraphOutput::Overlap::none && !owed.output->staged) {
      if (can_overwrite(*owed.output)) pass().in_place = true;
      else store.buffer = add_commit(owed);
    }
    pass().stores.push_back(store);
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
    commit.stores = {{0, owed.buffer}};
    commit.reason = "the destination overlaps an input";
    plan_.passes.push_back(std::move(commit));
    return temporary;
  }

  int step_for(int index) {
    if (const auto found = steps_.find(index); found != steps_.end()) return found->second;
    const Vertex& vertex = graph_.vertices[index];
    const Placement& placement = placed_.vertices[index];
    // A value that may be faulty is never stored for later: a later `where` may yet discard it.
    const bool computes = placement.pass == current_ || vertex.kind == Node::Kind::iota ||
                          (vertex.kind == Node::Kind::map && (placement.pass == none || placement.may_be_faulty));
    if (computes || vertex.kind == Node::Kind::slice)
      for (const Check& check : placement.checks) add_check(pass().checks, check);
    Step step = computes && vertex.kind != Node::Kind::iota ? computed(index) : from_outside(index);
    step.vertex = index;
    step.element = vertex.element;
    return steps_[index] = append(pass().steps, std::move(step));
  }

  Step from_outside(int index) {
    const Vertex& vertex = graph_.vertices[index];
    Step step;
    step.kind = vertex.kind == Node::Kind::iota ? Step::Kind::iota : Step::Kind::load;
    step.domain = placed_.is_single(placed_.vertices[index].items) ? uniform : root_domain;
    step.first = vertex.first;
    step.access = vertex.access;
    if (step.kind == Step::Kind::load)
      step.buffer = buffer_of(vertex.kind == Node::Kind::slice ? vertex.operands[0] : index);
    last_reader_[index] = std::max(last_reader_[index], current_);
    return step;
  }

  Step computed(int index) {
    const Vertex& vertex = graph_.vertices[index];
    const Placement& placement = placed_.vertices[index];
    Step step;
    step.kind = vertex.kind == Node::Kind::map    ? Step::Kind::map
                : vertex.kind == Node::Kind::scan ? Step::Kind::scan
                                                  : Step::Kind::filter;
    step.may_be_faulty = placement.may_be_faulty;
    step.domain = step.kind == Step::Kind::map ? uniform : root_domain;
    for (const int operand : vertex.operands) {
      step.operands.push_back(step_for(operand));
      step.domain = std::max(step.domain, pass().steps[step.operands.back()].domain);
    }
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
  std::vector<int> last_reader_;         // by vertex
  std::vector<std::vector<Owed>> owed_;  // by pass

  int current_ = none;
  std::map<int, int> steps_;    // of the current pass, by vertex
  std::map<int, int> domains_;  // of the current pass, by ItemSet
};

}  // namespace

Plan plan_passes(const Graph& graph) { return Planner(graph).run(); }

}  // namespace sweep::dsl
