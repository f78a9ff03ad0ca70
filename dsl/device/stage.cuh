// A warp's share of a tile in shared memory. Global traffic is coalesced, and each thread owns consecutive items.
#pragma once

#include "dsl/device/memory.cuh"

namespace sweep::device {

/// Holds `Items` items for each of 32 threads. A swizzle of the 16-byte chunks keeps both the threads' accesses and
/// the warp's free of bank conflicts.
template <class T, int Items>
struct Stage {
  static constexpr u32 thread_bytes = Items * sizeof(T);
  static constexpr u32 twos = thread_bytes % 16 != 0 ? 1 : thread_bytes / 16 & (0 - thread_bytes / 16);

  u32 start;

  SWEEP_INLINE char* at(u32 offset) const {
    constexpr u32 row_bytes = 16 * (twos > 8 ? twos : 8), patterns = twos < 8 ? twos : 8;
    return shared_at<char>(start + (offset ^ offset / row_bytes % patterns * 16));
  }

  template <int Count>
  SWEEP_INLINE Group<T, Count> read(u32 first) const {
    return Group<T, Count>::read([&](u32 offset) { return at(first * sizeof(T) + offset); });
  }

  template <int Count>
  SWEEP_INLINE void write(u32 first, const Group<T, Count>& group) const {
    group.write([&](u32 offset) { return at(first * sizeof(T) + offset); });
  }

  /// Shares the stage's pieces out among the lanes, as `move(offset)`.
  template <u32 Access, bool Unrolled, class Move>
  SWEEP_INLINE static void for_each_piece(Move move) {
    constexpr u32 turns = (thread_bytes + Access - 1) / Access, most = Unrolled ? 16 : 2;
#pragma unroll(turns < most ? turns : most)
    for (u32 turn = 0; turn < turns; ++turn) {
      const u32 offset = (turn * 32 + lane_index()) * Access;
      if (thread_bytes % Access == 0 || offset < 32 * thread_bytes) move(offset);
    }
  }
};

}  // namespace sweep::device
