// The steps of one pass, made as its stores ask for them. What they load becomes a debt of an earlier pass.
#pragma once

#include <functional>
#include <map>

#include "dsl/plan_memory.hpp"

namespace sweep::dsl {

void add_check(std::vector<Check>& checks, const Check& check);

class PassSteps {
 public:
  PassSteps(PlanMemory& memory, int pass)
      : memory_(memory),
        graph_(memory.graph),
        placed_(memory.placed),
        current_(pass),
        domains_{{placed_.passes[pass].items, root_domain}} {}

  int step_for(int index);

  /// The step that has a vertex's items where its lines end.
  int step_at_ends(int index);

  int load_step(int index);

  int edge_step(int line, End end);

  void add_needs_of(int index);

  [[nodiscard]] bool has_many_inits(const Step& scan);

 private:
  enum class Use : std::uint8_t { computed, loaded, at_ends };

  [[nodiscard]] Pass& pass() { return memory_.plan.passes[current_]; }

  int remembered(int index, Use use, const std::function<Step()>& make);
  /// For a vertex that needs nothing of a filter but the number of items that it keeps.
  void owe_length(int index);
  Step loaded(int index);
  static Addressing unaligned(Addressing addressing);
  Step neighbour(int index);
  Step marks(int index);
  Step computed(int index, int (PassSteps::*step_of)(int));

  PlanMemory& memory_;
  const Graph& graph_;
  const Placements& placed_;
  int current_;
  std::map<std::pair<int, Use>, int> steps_;  // by vertex
  std::map<std::pair<int, End>, int> edges_;  // by line
  std::map<int, int> domains_;                // by ItemSet
};

}  // namespace sweep::dsl
