// The measured numbers behind the choice of a tile. None of them affects whether a result is right.
//
// They are an H100's. The schedules bound each by the device's own limits, which gives other GPUs their defaults.
// tests/bench/tune measures them again.
#pragma once

#include <string_view>

namespace sweep::dsl {

struct Tuning {
  /// The input that a tile holds while it waits for earlier tiles.
  int tile_bytes = 32 * 1024;

  /// A pass that waits twice, filters, or has wide items gains from tiles of twice that size, given this many of them
  /// for each multiprocessor.
  int tiles_before_doubling = 16;

  /// Smaller tiles fill the GPU sooner. They are used while there would be fewer large tiles than multiprocessors.
  int small_tile_bytes = 8 * 1024;

  /// The input in a tile that waits for no other.
  int free_tile_bytes = 16 * 1024;

  /// In a tile of whole rows, a thread should have this many items.
  int row_thread_items = 16;

  /// In rows this long, a batch with the end of one is rare enough to go item by item.
  int quiet_row_items = 1 << 15;

  /// A wide carry takes a larger tile.
  int tile_bytes_per_carry_word = 1700;

  /// A multiprocessor should hold at least this many tiles.
  int fewest_resident_tiles = 4;

  /// Asking the L2 cache for the input this far ahead, for each multiprocessor, shortens the slowest load, which every
  /// later tile waits for.
  int prefetch_bytes = 12'000;
  int matrix_prefetch_bytes = 6'000;

  /// What a thread writes at once to an output that cannot take an input's place in shared memory.
  int round_bytes = 64;

  /// The most that a thread holds in registers, of all inputs and outputs together.
  int group_bytes = 128;

  /// The most traced instructions in a loop's unrolled body.
  int unrolled_instructions = 1024;

  /// A thread's registers: these, and a few for each word of its states and of its group.
  int base_registers = 32;
  int skim_registers = 24;
  int matrix_registers = 48;

  /// A matrix's tile: its threads, its input, and the bytes of one of its rows. Each of its columns waits on its own,
  /// so it is larger than a flat one.
  int matrix_threads = 256;
  int matrix_tile_bytes = 64 * 1024;
  int tile_row_bytes = 128;
  int fewest_resident_matrix_tiles = 3;
  int most_thread_rows = 64;
  int matrix_batch = 4;

  /// The most words of state that a thread keeps for its columns.
  int column_state_words = 16;

  /// Threads walk whole columns if those are this short, or if each multiprocessor then has this many threads.
  int short_column = 32;
  int column_threads_to_fill = 256;
  int column_threads = 64;
  int column_batch = 8;

  /// A thread's items in a pass that gathers or scatters.
  int striped_items = 4;

  /// Atomics into a small base are spread over this many places, if there are as many items.
  int spread_places = 1 << 18;

  /// A radix sort: the items that a thread counts, and the bytes that it orders.
  int counted_items = 64;
  int sorted_bytes = 128;
  int resident_sort_tiles = 3;
};

/// The table with some numbers halved or doubled, as in "tile_bytes=half,round_bytes=double".
Tuning tuning_with(std::string_view changes);

/// The table with the changes in SWEEP_TUNING.
const Tuning& tuning();

}  // namespace sweep::dsl
