// How a tile learns the join of all earlier tiles, within the launch.
//
// Tile totals are the leaves of a tree of radix 32, and a node's last tile publishes the node. A tile joins its left
// siblings at each level. The grouping follows from the tile's index alone, so every run gives the same bits.
#pragma once

#include "dsl/device/collectives.cuh"
#include "dsl/device/ticket.cuh"

namespace sweep::device {

/// Where a value is published. Each 8-byte word holds 4 bytes of it and the epoch, so it needs no fence and no flag.
/// The words lie `Step` apart, or `in_pairs` of 16 bytes.
template <u32 Step>
struct Slot {
  u64* first;
};

constexpr u32 in_pairs = 0;

template <class T, u32 Step>
SWEEP_INLINE void publish(Slot<Step> slot, const T& value, u32 epoch) {
  const Words<T> words = words_of(value);
  const auto tagged = [&](int i) { return u64(epoch) << 32 | words.word[i]; };
#pragma unroll
  for (int i = 0; i < words.count; i += Step == in_pairs ? 2 : 1) {
    u64* const place = slot.first + i * max(Step, 1u);
    if (Step == in_pairs && i + 1 < words.count)
      asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};" ::"l"(place), "l"(tagged(i)), "l"(tagged(i + 1))
                   : "memory");
    else asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(place), "l"(tagged(i)) : "memory");
  }
}

/// Whether the slot's value is there yet.
template <class T, u32 Step>
SWEEP_INLINE bool peek(Slot<Step> slot, u32 epoch, T& value) {
  Words<T> words;
  u64 tagged[Words<T>::count + 1];
#pragma unroll
  for (int i = 0; i < words.count; i += Step == in_pairs ? 2 : 1) {
    const u64* const place = slot.first + i * max(Step, 1u);
    if (Step == in_pairs && i + 1 < words.count)
      asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(tagged[i]), "=l"(tagged[i + 1])
                   : "l"(place)
                   : "memory");
    else asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(tagged[i]) : "l"(place) : "memory");
  }
  bool ready = true;
#pragma unroll
  for (int i = 0; i < words.count; ++i) {
    words.word[i] = static_cast<u32>(tagged[i]);
    ready &= tagged[i] >> 32 == epoch;
  }
  value = words.value;
  return ready;
}

template <class T, u32 Step>
SWEEP_INLINE T await(Slot<Step> slot, u32 epoch) {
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
SWEEP_INLINE Slot<in_pairs> node_slot(u64* tree, u32 level, u32 node) {
  const u32 level_start = level == 0 ? 0 : gridDim.x + (gridDim.x >> 5 * level);
  return {tree + u64(level_start + node) * slot_words(Words<T>::count)};
}

/// Whether a tile is the last under a node of that level, and so has to publish it.
SWEEP_INLINE bool closes(Ticket tile, u32 level) { return __ffs(~tile.index) > 5 * level; }

/// The join of all earlier tiles, for every thread. `parts` has `look_back_parts` cells.
///
/// A node is published a trip to memory later than its last leaf. So a tile reads the leaves of the nearest nodes
/// itself, and the tree only for what lies before those.
template <int Threads, class T, class Join>
SWEEP_INLINE T look_back(const T& total, const T& neutral, Join join, Ticket tile, u64* tree, Cells<T> parts) {
  if (threadIdx.x == 0) publish(node_slot<T>(tree, 0, tile.index), total, tile.epoch);
  const u32 near = min(tile.index / 32, near_nodes), far = tile.index / 32 - near;
  const u32 count = 1 + near + (32 - __clz(far) + 4) / 5;

  // The warps wait for the parts side by side.
#pragma unroll 1
  for (u32 part = warp_index(); part < count; part += Threads / 32) {
    const u32 level = max(part, near) - near;
    const u32 node = level == 0 ? tile.index - 32 * part : far >> 5 * (level - 1);
    const u32 siblings = level == 0 && part > 0 ? 32 : node % 32;
    const T sibling = lane_index() < siblings
                          ? await<T>(node_slot<T>(tree, level, node / 32 * 32 + lane_index()), tile.epoch)
                          : neutral;
    const T left = warp_scan(sibling, join);
    if (lane_index() == 31) {
      parts.set(part, left);
      if (part == 0 && siblings == 31) publish(node_slot<T>(tree, 1, node / 32), join(left, total), tile.epoch);
    }
  }
  __syncthreads();

  T before = parts.get(0);
#pragma unroll 1
  for (u32 part = 1; part < count; ++part) {
    before = join(parts.get(part), before);
    if (const u32 above = part - near + 1; part > near && closes(tile, above) && threadIdx.x == 0)
      publish(node_slot<T>(tree, above, tile.index >> 5 * above), join(before, total), tile.epoch);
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
      if (closes(tile, level + 1) && lane_index() == 0)
        publish(node_slot<T>(tree, level + 1, node / 32), join(before, total), tile.epoch);
      if (!closes(tile, level + 1) && __all_sync(all_lanes, has_restarted(before))) break;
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

/// For a tile that closes no node and has nothing to write, and so need not wait.
template <int Threads, class T, class Join>
SWEEP_INLINE void publish_total(const T& value, Join join, Ticket tile, u64* tree, u32* room) {
  const T total = join_warps<Threads>(warp_scan(value, join), join, Cells<T>{room}).all;
  if (threadIdx.x == 0) publish(node_slot<T>(tree, 0, tile.index), total, tile.epoch);
}

}  // namespace sweep::device
