// The measured numbers behind the choice of a tile. None of them affects whether a result is right.
#pragma once

#include <cstdint>

namespace sweep::dsl::tuning {

/// The input that a tile holds while it waits for earlier tiles.
inline constexpr std::int64_t tile_bytes = std::int64_t{32} * 1024;

/// A pass that waits twice, filters, or has wide items gains from tiles of twice that size, given this many of them
/// for each multiprocessor.
inline constexpr int tiles_before_doubling = 16;

/// Smaller tiles fill the GPU sooner. They are used while there would be fewer large tiles than multiprocessors.
inline constexpr std::int64_t small_tile_bytes = std::int64_t{8} * 1024;

/// A multiprocessor should hold at least this many tiles.
inline constexpr int fewest_resident_tiles = 4;

/// Asking the L2 cache for the input this far ahead shortens the slowest load, which every later tile waits for.
inline constexpr std::int64_t prefetch_bytes = std::int64_t{1536} * 1024;
inline constexpr std::int64_t matrix_prefetch_bytes = prefetch_bytes / 2;

/// What a thread writes at once to an output that cannot take an input's place in shared memory.
inline constexpr int round_bytes = 64;

/// The most that a thread holds in registers, of all inputs and outputs together.
inline constexpr int group_bytes = 128;

/// The most items, and traced instructions, in a loop's unrolled body.
inline constexpr int unrolled_items = 32;
inline constexpr int unrolled_instructions = 1024;

/// A thread's registers: these, and a few for each word of carry and of its group.
inline constexpr int base_registers = 32;

/// The input in a tile that waits for no other.
inline constexpr std::int64_t free_tile_bytes = std::int64_t{16} * 1024;

/// A matrix's tile: its threads, its input, and the bytes of one of its rows. Each of its columns waits on its own, so
/// it is larger than a flat one.
inline constexpr int matrix_threads = 256;
inline constexpr std::int64_t matrix_tile_bytes = std::int64_t{64} * 1024;
inline constexpr int tile_row_bytes = 128;
inline constexpr int fewest_resident_matrix_tiles = 3;
inline constexpr int most_thread_rows = 64;

inline constexpr int matrix_batch = 4;
inline constexpr int matrix_registers = 48;  // and a few for each word of a thread's states

/// The most words of state that a thread keeps for its columns.
inline constexpr int column_state_words = 16;

/// Threads walk whole columns if those are this short, or if each multiprocessor then has this many threads.
inline constexpr int short_column = 32;
inline constexpr int column_threads_to_fill = 256;
inline constexpr int column_threads = 64;
inline constexpr int column_batch = 8;

/// The least that global memory moves.
inline constexpr int sector_bytes = 32;

/// A thread's items in a pass that gathers or scatters.
inline constexpr int striped_items = 4;

/// Atomics into a small base are spread over this many places, if there are as many items.
inline constexpr std::int64_t spread_places = 1 << 18;

/// A radix sort: the items that a thread counts, and the bytes that it orders.
inline constexpr int counted_items = 64;
inline constexpr int sorted_bytes = 128;
inline constexpr int resident_sort_tiles = 3;

}  // namespace sweep::dsl::tuning
