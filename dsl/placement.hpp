// The first half of planning: which pass computes each vertex.
#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

/// A set of items: all of a fixed length, or those of a parent that a mask keeps.
struct ItemSet {
  Quantity length;
  int bound = none;  // a number
  int parent = none;
  int filter = none;  // a vertex that selects them
};

struct Placement {
  int items = none;  // the ItemSet of its results
  int reads = none;  // the ItemSet over which it reads its operands

  /// The pass whose loop has the value. Without one, any pass later than `after` can work it out from memory.
  int pass = none;
  int after = none;

  /// The pass that would store it.
  int home = none;

  /// The `ends` vertex whose pass can store it too: itself, or the one that a map is computed from.
  int ends = none;

  bool may_be_faulty = false;
  std::vector<Check> checks;
};

/// What a stage asks of its pass, and what all the stages of a pass ask together.
struct Needs {
  std::optional<bool> reverse{};
  bool flat = false;  // it takes the items in one run
  int down = none;    // a line with a stride
  std::vector<int> rows{};
};

struct PassOutline {
  int items = none;
  Needs needs;
  std::string reason;
  Pass::Kind kind = Pass::Kind::loop;
  bool closed = false;  // no other stage may join it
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

/// Whether a vertex's items can be read in any order without a pass that stores them.
bool is_addressable(const Vertex& vertex);

/// Whether each of these rows lies within one row of a matrix as wide as the stride of `down`.
bool rows_fit(const Graph& graph, const std::vector<int>& rows, int down);

Placements place(const Graph& graph);

}  // namespace sweep::dsl
