// How a pass over one run of items is laid on a GPU: its tile, and the tile's shared memory.
#pragma once

#include "dsl/emit_pass.hpp"
#include "dsl/flat_streams.hpp"

namespace sweep::dsl {

/// An input's or output's place in each warp's shared memory.
struct StagePlace {
  int index;              // a step or a store
  int items;              // for each thread. An output with fewer than the tile's leaves in rounds
  int offset;             // in bytes, from the warp's
  bool in_place = false;  // an output in an input's stage
  bool is_there = false;  // and that input has its items
};

struct Skim {
  int group = 1;    // the consecutive items of a lane
  int at_once = 1;  // the groups that it reads before it works on any
};

struct FlatSchedule {
  TileShape tile{};
  int group = 1;           // the items that a thread holds in registers at once
  int batch = 1;           // the items in a loop's unrolled body
  int picked_at_once = 1;  // the same, for a lane's kept items
  Skim first_skim;
  Skim last_skim;
  std::vector<StagePlace> inputs;
  std::vector<StagePlace> handed;
  std::vector<StagePlace> outputs;
  std::vector<StagePlace> marks;
  int list = 0;                  // the offset of the list of kept items
  int listed = 0;                // and the most that it holds
  int row = none;                // a line, if a tile holds whole rows of it
  int rows_together = 1;         // how many of them keep the tiles aligned
  bool thread_has_rows = false;  // whole ones, so that no carry passes between threads
  std::int64_t warp_bytes = 0;
  std::vector<std::int64_t> level_offsets;  // of each level's room, after the warps' stages
  std::int64_t shared_bytes = 0;
  int resident_tiles = 1;  // on a multiprocessor
  int tiles_ahead = 0;     // to prefetch
};

FlatSchedule lay_out_flat(const PassTask& task, const FlatStreams& streams, TileShape tile);

/// Picks the tile. If none fits the device, it is the smallest, and the launch checks refuse it.
FlatSchedule schedule_flat(const PassTask& task, const FlatStreams& streams);

}  // namespace sweep::dsl
