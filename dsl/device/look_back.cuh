// How a tile learns the join of all earlier tiles, within the launch.
//
// Tile totals are the leaves of a tree of radix 32, and a node's last tile publishes the node. A tile joins its left
// siblings at each level. The grouping follows from the tile's index alone, so every run gives the same bits.
#pragma once

#include "dsl/device/collectives.cuh"
#include "dsl/device/ticket.cuh"

namespace sweep::device {

/// Each 8-byte word holds 4 bytes of the value and the epoch, so it needs no fence and no flag.
template <class T>
SWEEP_INLINE void publish(u64* slot, const T& value, u32 epoch) {
  const Words<T> words = words_of(value);
#pragma unroll
  for (int i = 0; i < words.count; ++i)
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(slot + i), "l"(u64(epoch) << 32 | words.word[i])
                 : "memory");
}

/// Whether the slot's value is there yet.
template <class T>
SWEEP_INLINE bool peek(const u64* slot, u32 epoch, T& value) {
  Words<T> words;
  bool ready = true;
#pragma unroll
  for (int i = 0; i < words.count; ++i) {
    u64 tagged;
    asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(tagged) : "l"(slot + i) : "memory");
    words.word[i] = static_cast<u32>(tagged);
    ready &= tagged >> 32 == epoch;
  }
  value = words.value;
  return ready;
}

template <class T>
SWEEP_INLINE T await(const u64* slot, u32 epoch) {
  T value;
  while (!peek(slot, epoch, value)) __nanosleep(200);
  return value;
}

/// The tree of the carry that follows `words_before` words of other carries.
SWEEP_INLINE u64* tree_of(u64* scratch, u32 words_before) {
  return scratch + ticket_words + tree_nodes(gridDim.x) * words_before;
}

/// The leaves come first. A level with m whole nodes then has places m to 2m, as in a heap.
template <class T>
SWEEP_INLINE u64* node_slot(u64* tree, u32 level, u32 node) {
  const u32 level_start = level == 0 ? 0 : gridDim.x + (gridDim.x >> 5 * level);
  return tree + u64(level_start + node) * Words<T>::count;
}

/// The join of all earlier tiles, for every thread. `siblings` has a cell for each level of the tree.
template <int Threads, class T, class Join>
SWEEP_INLINE T look_back(const T& total, const T& neutral, Join join, Ticket tile, u64* tree, Cells<T> siblings) {
  if (threadIdx.x == 0) publish(node_slot<T>(tree, 0, tile.index), total, tile.epoch);
  const u32 levels = (32 - __clz(tile.index) + 4) / 5;

  // The warps wait for the levels side by side.
#pragma unroll 1
  for (u32 level = warp_index(); level < levels; level += Threads / 32) {
    const u32 node = tile.index >> 5 * level, place = node % 32;
    const T sibling =
        lane_index() < place ? await<T>(node_slot<T>(tree, level, node - place + lane_index()), tile.epoch) : neutral;
    const T left = warp_scan(sibling, join);
    if (lane_index() == 31) {
      siblings.set(level, left);
      if (level == 0 && place == 31) publish(node_slot<T>(tree, 1, node / 32), join(left, total), tile.epoch);
    }
  }
  __syncthreads();

  T before = levels > 0 ? siblings.get(0) : neutral;
#pragma unroll 1
  for (u32 level = 1; level < levels; ++level) {
    before = join(siblings.get(level), before);
    const bool closes = __ffs(~tile.index) > 5 * (level + 1);
    if (closes && threadIdx.x == 0)
      publish(node_slot<T>(tree, level + 1, tile.index >> 5 * (level + 1)), join(before, total), tile.epoch);
  }
  return before;
}

/// The same for a carry that forgets all before a restart. One warp climbs the tree, and waits only back to the
/// nearest. A join would discard whatever lies further left, so the bits do not depend on which of those tiles were
/// ready.
template <class T, class Join>
SWEEP_INLINE T look_back_to_restart(const T& total, const T& neutral, Join join, Ticket tile, u64* tree,
                                    Cells<T> found) {
  if (warp_index() == 0) {
    if (lane_index() == 0) publish(node_slot<T>(tree, 0, tile.index), total, tile.epoch);
    T before = neutral;
#pragma unroll 1
    for (u32 level = 0, node = tile.index; node > 0; ++level, node /= 32) {
      const u32 place = node % 32;
      if (place > 0 && !__all_sync(all_lanes, has_restarted(before))) {
        T sibling;
        u32 restarts;
        for (bool ready = lane_index() >= place;; __nanosleep(100)) {
          if (!ready) ready = peek(node_slot<T>(tree, level, node - place + lane_index()), tile.epoch, sibling);
          restarts = __ballot_sync(all_lanes, lane_index() < place && ready && has_restarted(sibling));
          if (restarts >= __ballot_sync(all_lanes, !ready)) break;  // none is missing after the nearest restart
        }
        const bool counts = lane_index() < place && restarts >> lane_index() <= 1;
        const bool is_near = restarts >> (place - 1) != 0;
        before =
            join(is_near ? from_lane(sibling, place - 1) : from_lane(warp_scan(counts ? sibling : neutral, join), 31),
                 before);
      }
      const bool closes = __ffs(~tile.index) > 5 * (level + 1);
      if (closes && lane_index() == 0)
        publish(node_slot<T>(tree, level + 1, node / 32), join(before, total), tile.epoch);
      if (!closes && __all_sync(all_lanes, has_restarted(before))) break;
    }
    if (lane_index() == 0) found.set(0, before);
  }
  __syncthreads();
  return found.get(0);
}

/// The join of every value before this thread's, in the whole grid. `room` has cells for the warps and the tree.
template <int Threads, class T, class Join>
SWEEP_INLINE T exclusive_prefix(const T& value, const T& neutral, Join join, Ticket tile, u64* tree, u32* room) {
  const Cells<T> cells{room}, rest = cells.from(Threads / 32);
  const BlockScan<T> block = exclusive_block_scan<Threads>(value, neutral, join, cells);
  if (gridDim.x == 1) return block.before;
  if constexpr (requires { has_restarted(value); })
    return join(look_back_to_restart(block.total, neutral, join, tile, tree, rest), block.before);
  else return join(look_back<Threads>(block.total, neutral, join, tile, tree, rest), block.before);
}

/// Whether a tile owes the later ones more than its own total.
SWEEP_INLINE bool closes_node(Ticket tile) { return tile.index % 32 == 31; }

/// For a tile that closes no node and has nothing to write, and so need not wait.
template <int Threads, class T, class Join>
SWEEP_INLINE void publish_total(const T& value, Join join, Ticket tile, u64* tree, u32* room) {
  const T total = join_warps<Threads>(warp_scan(value, join), join, Cells<T>{room}).all;
  if (threadIdx.x == 0) publish(node_slot<T>(tree, 0, tile.index), total, tile.epoch);
}

}  // namespace sweep::device
