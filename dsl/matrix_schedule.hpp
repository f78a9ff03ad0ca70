// How a pass over a matrix is laid on a GPU. A thread owns a few neighbouring columns of some rows.
#pragma once

#include "dsl/carries.hpp"
#include "dsl/emit_pass.hpp"

namespace sweep::dsl {

/// An input or an output.
struct MatrixStream {
  enum class Route : std::uint8_t { direct, items, vectors, downwards };  // the last three through shared memory

  int index;  // a step or a store
  int width;
  Addressing addressing;
  bool is_shifted = false;
  Route route = Route::direct;
  int pitch = 0;
  int piece = 1;  // the bytes in which its rows can move, if more than an item's alignment
  std::int64_t offset = 0;

  [[nodiscard]] bool is_staged() const { return route != Route::direct; }
};

struct MatrixSchedule {
  Schedule kind = Schedule::matrix;
  int threads = 0;
  int parts = 1;            // of a tile, one below the other
  int lanes = 0;            // the threads side by side in a part
  int rows = 1;             // of a thread
  int columns = 1;          // of a thread
  int batch = 1;            // the rows in a loop's unrolled body
  bool across = false;      // a scan runs along the rows
  bool looks_left = false;  // and a row may span several tiles
  std::vector<Level> levels;
  std::vector<MatrixStream> inputs;
  std::vector<MatrixStream> outputs;
  std::vector<std::int64_t> level_offsets;
  std::int64_t shared_bytes = 0;
  int resident_tiles = 1;
  int tiles_ahead = 0;

  [[nodiscard]] int tile_rows() const { return parts * rows; }
  [[nodiscard]] int tile_columns() const { return lanes * columns; }

  /// The values that a tile publishes for a level.
  [[nodiscard]] int lines_of(const Level& level) const {
    return !level.across ? tile_columns() : looks_left ? tile_rows() : 0;
  }
};

/// Whether a pass has no scan, and reads or writes at places that its items name.
bool suits_stripes(const Pass& pass);

MatrixSchedule schedule_matrix(const PassTask& task);

}  // namespace sweep::dsl
