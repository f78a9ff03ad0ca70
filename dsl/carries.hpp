// What the threads of a pass must hand to one another, whatever the schedule.
#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

struct Carry {
  enum class Kind : std::uint8_t {
    scan,    // index: a step
    count,   // index: a domain. The places of the items that it keeps
    latest,  // index: a store. The last item that a filter keeps
  };

  Kind kind;
  int index;
  const Layout* type;
  bool optional;          // it has no identity, and so a flag beside it
  bool restarts = false;  // it has heads, and so a flag for those
};

/// Carries along one axis that need only those of earlier levels, and so travel together.
struct Level {
  std::vector<Carry> carries;
  int bytes = 0;
  bool across = false;  // along the rows of a matrix

  [[nodiscard]] int words() const { return (bytes + 3) / 4; }
};

/// A pass's loop runs once for each level, and then once for its outputs. With `whole_columns`, a thread
/// owns all of the lines down a matrix, and those need no carry.
std::vector<Level> find_levels(const Graph& graph, const Pass& pass, bool whole_columns = false);

/// About the instructions of one turn of a pass's loop.
std::int64_t instructions_of_item(const Graph& graph, const Pass& pass);

/// Whether a tile may well find a restart among the few before it.
bool restarts_often(const Graph& graph, const Pass& pass, const Carry& carry);

/// Whether the last item that a store takes is a scan's last state.
bool ends_in_state(const Graph& graph, const Pass& pass, const Store& store);

/// Whether a step is a scan along the rows of a pass's matrix.
bool runs_across(const Graph& graph, const Pass& pass, const Step& step);

}  // namespace sweep::dsl
