// The memory of a plan that is being made: its buffers, and which pass owes the items of each.
#pragma once

#include "dsl/placement.hpp"

namespace sweep::dsl {

template <class T>
int append(std::vector<T>& list, T entry) {
  list.push_back(std::move(entry));
  return static_cast<int>(list.size()) - 1;
}

struct Owed {
  int vertex;
  int buffer;                 // none if only its length is wanted
  const GraphOutput* output;  // null for a temporary
};

class PlanMemory {
 public:
  explicit PlanMemory(const Graph& given);

  [[nodiscard]] const ItemSet& items_of(int vertex) const;

  int add_temporary(int vertex);

  void owe(int vertex, int buffer, const GraphOutput* output = nullptr);

  /// The memory that holds a vertex: an input, an output, or a temporary that its own pass is asked to fill.
  int buffer_of(int index, bool row_major = false);

  void add_output(const GraphOutput& output);

  /// Gives a temporary that a pass at the very end copies to the destination.
  int add_commit(const Owed& owed);

  const Graph& graph;
  const Placements placed;
  Plan plan;
  std::vector<std::vector<Owed>> owed_by;  // by pass
  std::vector<int> last_reader;            // by vertex: a pass

 private:
  std::vector<int> buffers_;  // by vertex
  std::vector<int> sources_;  // by vertex
};

}  // namespace sweep::dsl
