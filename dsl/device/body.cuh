// What the body of a user's kernel calls: collectives and barriers.
#pragma once

#include "dsl/device/collectives.cuh"

namespace sweep::device {

// Each ends on a barrier, so that a loop may use its room again.
template <int Threads, class T, class Join>
SWEEP_INLINE T scan_block(const T& value, Join join, u32* room) {
  const T through_lane = warp_scan(value, join);
  const T before = join_warps<Threads>(through_lane, join, Cells<T>{room}).before;
  __syncthreads();
  return warp_index() > 0 ? join(before, through_lane) : through_lane;
}

template <int Threads, class T, class Join>
SWEEP_INLINE T reduce_block(const T& value, Join join, u32* room) {
  const T all = join_warps<Threads>(warp_scan(value, join), join, Cells<T>{room}).all;
  __syncthreads();
  return all;
}

SWEEP_INLINE u32 dynamic_shared_size() {
  u32 bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

#if __CUDA_ARCH__ >= 900
SWEEP_INLINE void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }
#endif

/// The blocks' arrivals add up to 2^31, so each barrier flips the word's top bit and leaves the rest at zero.
SWEEP_INLINE void sync_grid(u64* scratch) {
  __syncthreads();
  if (thread_rank() == 0) {
    u32* word = reinterpret_cast<u32*>(scratch + barrier_word);
    const bool is_first = blockIdx.x + blockIdx.y + blockIdx.z == 0;
    __threadfence();
    const u32 before = atomicAdd(word, is_first ? (1u << 31) - (gridDim.x * gridDim.y * gridDim.z - 1) : 1);
    while ((before ^ *static_cast<volatile u32*>(word)) >> 31 == 0) __nanosleep(20);
    __threadfence();
  }
  __syncthreads();
}

}  // namespace sweep::device
