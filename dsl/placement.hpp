// The first half of planning: which pass computes each vertex.
#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

/// A set of items: all of a fixed length, or those of a parent that a mask keeps.
struct ItemSet {
  Quantity length;
  int bound = none;  // a number
  int parent = none;
  int mask = none;  // a vertex
};

struct Placement {
  int items = none;  // the ItemSet of its results
  int reads = none;  // the ItemSet over which it reads its operands

  /// The pass whose loop has the value. Without one, any pass later than `after` can work it out from memory.
  int pass = none;
  int after = none;

  /// The pass that would store it, for a slice's operand, a `last` and an output.
  int home = none;

  bool may_be_faulty = false;
  std::vector<Check> checks;
};

struct PassOutline {
  int items = none;
  std::optional<bool> reverse;
  std::string reason;
};

struct Placements {
  std::vector<ItemSet> sets;
  std::vector<Placement> vertices;
  std::vector<PassOutline> passes;
  int length_slots = 0;

  [[nodiscard]] bool is_single(int set) const { return sets[set].length == Quantity{Graph::one}; }
};

/// Whether an output is a contiguous input on its way to contiguous memory, which needs no pass.
bool is_plain_copy(const Graph& graph, const GraphOutput& output);

Placements place(const Graph& graph);

}  // namespace sweep::dsl
