// The second half of planning: what each pass stores, and so what it computes.
#include "dsl/planner.hpp"

#include <algorithm>

#include "dsl/faults.hpp"
#include "dsl/pass_steps.hpp"
#include "dsl/rooms.hpp"

namespace sweep::dsl {
namespace {

using Kind = Node::Kind;

// Passes are filled from the last to the first, since what a pass loads is what earlier ones must store.
class Planner {
 public:
  explicit Planner(const Graph& graph) : memory_(graph) {}

  Plan run() && {
    plan_.length_slots = placed_.length_slots;
    plan_.may_fault = may_any_fault();
    plan_.streams = graph_.streams;
    plan_.overwrites_input = std::ranges::any_of(
        graph_.outputs, [](const GraphOutput& output) { return output.overlap != GraphOutput::Overlap::none; });
    plan_.lines = graph_.lines;
    plan_.tables.resize(graph_.tables.size());
    plan_.passes.resize(placed_.passes.size());
    for (const GraphOutput& output : graph_.outputs) memory_.add_output(output);
    for (current_ = static_cast<int>(placed_.passes.size()) - 1; current_ >= 0; --current_) fill_pass();
    for (Pass& each : plan_.passes) each.chunked = graph_.streams && each.kind == Pass::Kind::loop && each.down == none;
    keep_first_counts();
    share_rooms(plan_);
    return std::move(plan_);
  }

 private:
  [[nodiscard]] Pass& pass() { return plan_.passes[current_]; }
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
    return vertex.kind == Kind::ends && vertex.operands.size() == 1 &&
           memory_.items_of(vertex.operands[0]).length.on_device;
  }

  void fill_pass() {
    const PassOutline& outline = placed_.passes[current_];
    pass().kind = outline.kind;
    pass().length = placed_.sets[outline.items].length;
    pass().bound = placed_.sets[outline.items].bound;
    pass().reverse = outline.needs.reverse.value_or(false);
    pass().reason = outline.reason;
    steps_ = std::make_unique<PassSteps>(memory_, current_);
    for (const Owed& owed : memory_.owed_by[current_]) add_store(owed);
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
      if (step.restart != none && has_bit(graph_.lines[step.line].equals, pass().down) && !steps_->has_many_inits(step))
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
      else buffer = memory_.add_commit(owed);
    }
    if (vertex.kind == Kind::scatter || vertex.kind == Kind::digit_counts) memory_.owe(vertex.operands[0], buffer);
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
    const Store store =
        store_of(owed.buffer == none ? Store::Kind::count : Store::Kind::items, steps_->step_for(owed.vertex));
    const Quantity length = memory_.items_of(owed.vertex).length;
    std::vector<Check>& checks = count_items(store, length);
    if (owed.output && owed.output->may_overflow)
      add_check(checks, {Fault::small_destination, length, {owed.output->capacity}});
    return store;
  }

  Store ends_store(int index) {
    const int ends = placed_.vertices[index].ends != none ? placed_.vertices[index].ends : index;
    const Vertex& vertex = graph_.vertices[ends];
    Store store = store_of(Store::Kind::ends, steps_->step_at_ends(index));
    const Quantity length = memory_.items_of(vertex.operands[0]).length;
    std::vector<Check>& checks = count_items(store, length);
    if (may_lack_end(ends)) add_check(checks, {Fault::last_of_nothing, {Graph::one}, length});
    store.only_ends_fault = index != ends;
    if (vertex.operands.size() > 1) store.other = steps_->step_for(vertex.operands[1]);
    if (store.domain == root_domain) store.edge = steps_->edge_step(vertex.line, vertex.end);
    return store;
  }

  Store scatter_store(int index) {
    const Vertex& vertex = graph_.vertices[index];
    steps_->add_needs_of(index);
    Store store = store_of(Store::Kind::scatter, steps_->step_for(vertex.operands[2]));
    store.other = steps_->step_for(vertex.operands[1]);
    store.domain = std::max(store.domain, pass().steps[store.other].domain);
    store.vertex = index;
    return store;
  }

  // Its steps load the items, and then their counts.
  Store digits_store(int index) {
    const Vertex& vertex = graph_.vertices[index];
    Store store =
        store_of(Store::Kind::items, steps_->load_step(vertex.operands[vertex.kind == Kind::digit_counts ? 1 : 0]));
    if (vertex.kind == Kind::digit_order) store.other = steps_->load_step(vertex.operands[1]);
    store.vertex = index;
    return store;
  }

  // Each item is read before it is written, nothing reads it later, and no fault can leave the input half changed.
  [[nodiscard]] bool can_overwrite(const GraphOutput& output) const {
    return output.overlap == GraphOutput::Overlap::same_items && !plan_.may_fault &&
           !placed_.is_single(placed_.vertices[output.vertex].items) &&
           !memory_.items_of(output.vertex).length.on_device && memory_.last_reader[output.overlapped] <= current_;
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

  PlanMemory memory_;
  const Graph& graph_ = memory_.graph;
  const Placements& placed_ = memory_.placed;
  Plan& plan_ = memory_.plan;
  int current_ = none;
  std::unique_ptr<PassSteps> steps_;  // of the current pass
};

}  // namespace

Plan plan_passes(const Graph& graph) { return Planner(graph).run(); }

}  // namespace sweep::dsl
