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
  bool optional;  // it has no identity, and so a flag beside it
};

/// Carries that need only those of earlier levels, and so travel together.
struct Level {
  std::vector<Carry> carries;
  int bytes = 0;

  [[nodiscard]] int words() const { return (bytes + 3) / 4; }
};

/// A pass's loop runs once for each level, and then once for its outputs.
std::vector<Level> find_levels(const Graph& graph, const Pass& pass);

}  // namespace sweep::dsl
