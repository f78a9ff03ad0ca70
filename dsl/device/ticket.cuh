// Which tile a block works on. Tickets put tiles in starting order, so a tile waits only for tiles that are running.
#pragma once

#include "dsl/device/basics.cuh"

namespace sweep::device {

/// A kernel may start before the one ahead of it in its stream has ended, and must then call this before it touches
/// global memory. No kernel lets the next start before its own blocks have ended: the next one's blocks would
/// take the free multiprocessors alone, and be spread unevenly.
SWEEP_INLINE void wait_for_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct Ticket {
  u32 index;
  u32 epoch;  // tags what this launch publishes, so that scratch needs no clearing between launches
};

/// `scratch[0]` holds the epoch in its high half and the next tile in its low half. The last ticket rearms it.
SWEEP_INLINE Ticket take_ticket(u64* scratch, u64* shared_word) {
  if (gridDim.x == 1) return {0, 0};
  if (threadIdx.x == 0) {
    const u64 taken = atomicAdd(scratch, 1ull);
    if (static_cast<u32>(taken) == gridDim.x - 1) atomicAdd(scratch, (1ull << 32) - gridDim.x);
    *shared_word = taken;
  }
  __syncthreads();
  const u64 taken = *shared_word;
  return {static_cast<u32>(taken), static_cast<u32>(taken >> 32) + 1};
}

/// For tiles that wait for no other.
SWEEP_INLINE Ticket block_ticket() { return {blockIdx.x, 0}; }

/// For a lone block that needs only the last item.
SWEEP_INLINE Ticket last_ticket(u32 tiles) { return {tiles - 1, 0}; }

}  // namespace sweep::device
