// What a flat tile holds in shared memory, and for how long.
#pragma once

#include "dsl/runs.hpp"

namespace sweep::dsl {

struct FlatStream {
  int index;  // a step or a store
  int width;
};

std::int64_t total_width(const std::vector<FlatStream>& streams);

struct FlatStreams {
  Runs runs;
  std::vector<FlatStream> lasting{};  // inputs that are there from first to last
  std::vector<FlatStream> passing{};  // only until they have been tested
  std::vector<FlatStream> late{};     // from then on, in their place
  std::vector<int> besides{};         // loads that read another's stage
  std::vector<int> held{};            // loads that change too seldom to need a stage
  std::vector<FlatStream> outputs{};  // of the last run
  std::vector<FlatStream> picked{};

  /// The inputs that the last run has.
  [[nodiscard]] std::vector<FlatStream> remaining() const;
  [[nodiscard]] std::int64_t input_width() const { return total_width(remaining()) + total_width(passing); }
};

/// Uses flags where they save a run of the loop, or the room of an input. A thread has `most_items` at most.
FlatStreams find_streams(const Graph& graph, const Pass& pass, const std::vector<Level>& levels, int most_items);

}  // namespace sweep::dsl
