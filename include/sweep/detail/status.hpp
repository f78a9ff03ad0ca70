// The memory through which a run's passes talk to each other and to the host. Kernels compile this text too.
#pragma once

#include "sweep/detail/portable.hpp"

namespace sweep::detail {

enum class Fault : unsigned {
  no_fault,
  division_by_zero,
  lengths_differ,       // left and right: the two lengths
  small_destination,    // left: the items; right: the room
  slice_out_of_range,   // left: the slice's end; right: the length
  last_of_nothing,      // left: 1; right: the length
  index_out_of_range,   // left: the index; right: the extent
  offset_falls,         // left: the offset; right: the one before it
  offset_out_of_range,  // left: the offset; right: the length
  first_offset,         // left: the offset
  last_offset,          // left: the offset; right: the length
  no_offsets,
};

/// Whether two lengths pass the check that would otherwise raise `fault`.
SWEEP_INLINE bool passes(Fault fault, long long left, long long right) {
  return fault == Fault::lengths_differ ? left == right : left <= right;
}

/// What is wrong with entry `place` of `count` offsets into `length` items, if anything. The first has no `before`.
SWEEP_INLINE Fault fault_of_offset(long long offset, long long before, long long place, long long count,
                                   long long length) {
  if (offset < 0 || offset > length) return Fault::offset_out_of_range;
  if (place == 0 && offset != 0) return Fault::first_offset;
  if (place > 0 && offset < before && before <= length) return Fault::offset_falls;
  return place == count - 1 && offset != length ? Fault::last_offset : Fault::no_fault;
}

/// A run's error word: the first fault and its numbers. The lengths that depend on the data follow it in memory.
/// A run has one in the host's memory, its report, and one on the device for its later passes.
struct Status {
  long long fault;
  long long left;
  long long right;
  long long place;  // the item or the offset at which it was found, or -1

  SWEEP_INLINE static unsigned long bytes_with(int length_slots) {
    return sizeof(Status) + length_slots * sizeof(long long);
  }
  SWEEP_INLINE long long& length(int slot) { return reinterpret_cast<long long*>(this + 1)[slot]; }
};

/// Scratch is 8-byte words: the ticket counter and the grid barrier, each on a cache line of its own, and then a tree
/// for each word of carry.
inline constexpr int barrier_word = 16;
inline constexpr int ticket_words = 32;

/// A tile reads the leaves of this many nodes before its own. A tree of radix 32 over 2^31 tiles has 7 levels.
inline constexpr unsigned near_nodes = 2;
inline constexpr int look_back_parts = near_nodes + 7;

/// A write is slow to reach memory that others keep reading. So a node has a cache line to itself, or if it takes
/// several reads, sectors.
SWEEP_INLINE int slot_words(int words) { return words <= 2 ? 16 : (words + 3) / 4 * 4; }

/// The nodes in the tree over `tiles` tiles. See look_back.cuh for their places.
SWEEP_INLINE unsigned long long tree_nodes(unsigned long long tiles) { return tiles + tiles / 16; }

}  // namespace sweep::detail
