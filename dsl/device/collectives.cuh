// Scans over the threads of a warp and of a block. A join gets (earlier, later), always in the same grouping.
#pragma once

#include "dsl/device/basics.cuh"

namespace sweep::device {

constexpr u32 all_lanes = ~0u;

#ifdef SWEEP_ANY_BLOCK_SHAPE
SWEEP_INLINE u32 thread_rank() { return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z); }
#else
SWEEP_INLINE u32 thread_rank() { return threadIdx.x; }
#endif

SWEEP_INLINE u32 lane_index() { return thread_rank() % 32; }
SWEEP_INLINE u32 warp_index() { return thread_rank() / 32; }

template <class T>
SWEEP_INLINE T shuffle_up(const T& value, u32 distance) {
  Words<T> words = words_of(value);
#pragma unroll
  for (int i = 0; i < words.count; ++i) words.word[i] = __shfl_up_sync(all_lanes, words.word[i], distance);
  return words.value;
}

template <class T>
SWEEP_INLINE T from_lane(const T& value, u32 lane) {
  Words<T> words = words_of(value);
#pragma unroll
  for (int i = 0; i < words.count; ++i) words.word[i] = __shfl_sync(all_lanes, words.word[i], lane);
  return words.value;
}

/// Inclusive, over each `Lanes` lanes. A wide value's join is compiled once.
template <int Lanes = 32, class T, class Join>
SWEEP_INLINE T warp_scan(T value, Join join) {
#pragma unroll(sizeof(T) <= 16 ? 5 : 1)
  for (u32 distance = 1; distance < Lanes; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane_index() % Lanes >= distance) value = join(earlier, value);
  }
  return value;
}

/// Values of any alignment in shared memory.
template <class T>
struct Cells {
  u32* words;

  SWEEP_INLINE void set(u32 cell, const T& value) const {
    const Words<T> parts = words_of(value);
#pragma unroll
    for (int i = 0; i < parts.count; ++i) words[cell * parts.count + i] = parts.word[i];
  }

  SWEEP_INLINE T get(u32 cell) const {
    Words<T> parts;
#pragma unroll
    for (int i = 0; i < parts.count; ++i) parts.word[i] = words[cell * parts.count + i];
    return parts.value;
  }

  SWEEP_INLINE Cells from(u32 cell) const { return {words + cell * Words<T>::count}; }
};

template <class T>
struct WarpTotals {
  T before;  // of the earlier warps; not for the first warp
  T all;
};

/// Joins the totals of a block's warps, each of which is its last thread's `through_lane`. `room` has a cell for each
/// warp. `Threads` is 0 where it is not known to fill whole warps.
template <int Threads, class T, class Join>
SWEEP_INLINE WarpTotals<T> join_warps(const T& through_lane, Join join, Cells<T> room) {
  const u32 threads = Threads > 0 ? Threads : blockDim.x * blockDim.y * blockDim.z, warps = (threads + 31) / 32;
  if (lane_index() == 31 || (Threads == 0 && thread_rank() == threads - 1)) room.set(warp_index(), through_lane);
  __syncthreads();
  if (threads % 32 == 0) {
    // Spare lanes repeat the last total, so that the operator sees only real values.
    const T through_warp = warp_scan<(Threads > 0 ? Threads / 32 : 32)>(room.get(min(lane_index(), warps - 1)), join);
    return {from_lane(through_warp, warp_index() - 1), from_lane(through_warp, warps - 1)};
  }
  WarpTotals<T> totals{room.get(0), room.get(0)};
  for (u32 warp = 1; warp < warps; ++warp) {
    if (warp == warp_index()) totals.before = totals.all;
    totals.all = join(totals.all, room.get(warp));
  }
  return totals;
}

template <class T>
struct BlockScan {
  T before;  // the join of the earlier threads' values
  T total;
};

template <int Threads, class T, class Join>
SWEEP_INLINE BlockScan<T> exclusive_block_scan(const T& value, const T& neutral, Join join, Cells<T> room) {
  const T through_lane = warp_scan(value, join);
  const WarpTotals<T> warps = join_warps<Threads>(through_lane, join, room);
  T before = shuffle_up(through_lane, 1);
  if (lane_index() == 0) before = neutral;
  return {warp_index() > 0 ? join(warps.before, before) : before, warps.all};
}

}  // namespace sweep::device
