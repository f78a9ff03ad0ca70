// What a flat tile reads, holds in shared memory, and writes.
#pragma once

#include "dsl/emit_pass.hpp"
#include "dsl/runs.hpp"

namespace sweep::dsl {

struct FlatStream {
  int index;  // a step or a store
  int width;
};

using FlatStreamList = std::vector<FlatStream>;

std::int64_t total_width(const FlatStreamList& streams);
bool has_stream(const FlatStreamList& streams, int index);

/// The fewest items that fill 16-byte accesses to each of those streams.
int whole_vectors(std::initializer_list<FlatStreamList> lists);

struct FlatStreams {
  /// A thread has `most_items` at most.
  FlatStreams(const Runs& given, int most_items);

  Runs runs;

  // Steps.
  FlatStreamList staged;     // inputs, and what is condensed from them
  FlatStreamList handed;     // what the last run adds to those for the last skim
  FlatStreamList skimmed;    // the inputs of the first skim
  FlatStreamList fetched;    // and of the last
  std::vector<int> besides;  // inputs that read another's stage
  std::vector<int> held;     // inputs that change too seldom to need a stage

  // Stores.
  FlatStreamList outputs;  // of the last run
  FlatStreamList picked;
  FlatStreamList finished;  // by the last skim

  /// The staged steps whose places an output may take.
  [[nodiscard]] FlatStreamList vacant() const;

  /// The inputs that a tile needs before it can tell its totals.
  [[nodiscard]] FlatStreamList first_inputs() const;

  /// Whether a filtered output gains from a stage for all of the tile's items.
  [[nodiscard]] bool wants_whole_stage(FlatStream output) const;

  /// What an item counts for in the size of a tile.
  [[nodiscard]] std::int64_t bytes_of_item() const;
};

/// The streams with which a tile holds the least, and runs its loop the fewest times.
FlatStreams find_streams(const PassTask& task, const std::vector<Level>& levels);

}  // namespace sweep::dsl
