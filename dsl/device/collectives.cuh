// Scans over the threads of a warp and of a block. A join gets (earlier, later), always in the same grouping.
#pragma once

#include "dsl/device/basics.cuh"

namespace sweep::device {

constexpr u32 all_lanes = ~0u;

SWEEP_INLINE u32 lane_index() { return threadIdx.x % 32; }
SWEEP_INLINE u32 warp_index() { return threadIdx.x / 32; }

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

/// Inclusive, over the first `Lanes` lanes. A wide value's join is compiled once.
template <int Lanes = 32, class T, class Join>
SWEEP_INLINE T warp_scan(T value, Join join) {
#pragma unroll(sizeof(T) <= 16 ? 5 : 1)
  for (u32 distance = 1; distance < Lanes; distance *= 2) {
    const T earlier = shuffle_up(value, distance);
    if (lane_index() >= distance) value = join(earlier, value);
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
struct BlockScan {
  T before;  // the join of the earlier threads' values
  T total;
};

/// `room` has a cell for each warp.
template <int Threads, class T, class Join>
SWEEP_INLINE BlockScan<T> block_scan(const T& value, const T& neutral, Join join, Cells<T> room) {
  constexpr int warps = Threads / 32;
  const T through_lane = warp_scan(value, join);
  if (lane_index() == 31) room.set(warp_index(), through_lane);
  __syncthreads();
  const T through_warp = warp_scan<warps>(lane_index() < warps ? room.get(lane_index()) : neutral, join);
  T before = shuffle_up(through_lane, 1);
  if (lane_index() == 0) before = neutral;
  if (warp_index() > 0) before = join(from_lane(through_warp, warp_index() - 1), before);
  return {before, from_lane(through_warp, warps - 1)};
}

}  // namespace sweep::device
