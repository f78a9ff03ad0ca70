// What the body of a user's kernel calls: collectives, barriers and atomics.
#pragma once

#include "dsl/device/collectives.cuh"

namespace sweep::device {

struct Cause {
  Fault fault;
  i64 left;
  i64 right;
};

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

template <class T>
SWEEP_INLINE T atomic_add(T* place, T value) {
  if constexpr (is_same<T, i64>) return atomicAdd(reinterpret_cast<u64*>(place), static_cast<u64>(value));
  else return atomicAdd(place, value);
}

// clang-format off
template <int Bytes> struct AtomicWord { using type = u32; };
template <> struct AtomicWord<8> { using type = u64; };
// clang-format on

/// Any operator, by compare-and-swap. An item of 1 or 2 bytes goes with the rest of its word.
template <class T, class Join, class Word = typename AtomicWord<sizeof(T)>::type>
SWEEP_INLINE T atomic_update(T* place, const T& value, Join join) {
  union Bits {
    Word word;
    T item;
  };
  const u32 skipped = reinterpret_cast<u64>(place) % sizeof(Word);
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(place) - skipped);
  const Word mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T)) << 8 * skipped;
  for (Word seen = *static_cast<volatile Word*>(word);;) {
    const T before = Bits{seen >> 8 * skipped}.item;
    Bits after{0};
    after.item = join(before, value);
    const Word found = atomicCAS(word, seen, (seen & ~mask) | (after.word << 8 * skipped & mask));
    if (found == seen) return before;
    seen = found;
  }
}

}  // namespace sweep::device
