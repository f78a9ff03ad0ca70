// A pass over a warp's items in which neighbouring lanes take neighbouring groups, as global memory likes them.
#pragma once

#include "dsl/device/marks.cuh"

namespace sweep::device {

// Each stream hands out the group from an `item` of the warp's, and takes it back.

struct OnlySkimmed {
  template <class AnyGroup>
  SWEEP_INLINE void end_items(u32, bool, const AnyGroup&) const {}
};

template <class Memory, bool Writes, class T = typename Memory::Item>
struct SkimmedMemory {
  Onwards<Memory> memory;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_items(u32 item) const {
    Group<T, Count> group;
    if constexpr (!Writes) each_piece(item, group, [](auto& piece, const auto& place) { piece = place; });
    return group;
  }

  template <int Count>
  SWEEP_INLINE void end_items(u32 item, bool are_real, Group<T, Count>& group) const {
    if constexpr (Writes) each_piece(item, group, [&](auto piece, auto& place) { store_if(are_real, &place, piece); });
  }

 private:
  template <int Count, class Move>
  SWEEP_INLINE void each_piece(u32 item, Group<T, Count>& group, Move move) const {
    constexpr u32 bytes = widest_access<(Count * sizeof(T) | Memory::access)>;
    auto& parts = reinterpret_cast<InPieces<Group<T, Count>, bytes>&>(group);
#pragma unroll
    for (u32 i = 0; i < parts.count; ++i)
      move(parts.piece[i], *reinterpret_cast<Piece<bytes>*>(memory.at(item, i * bytes)));
  }
};

template <bool Writes, class Tile, class Memory>
SWEEP_INLINE SkimmedMemory<Memory, Writes> skimmed(const Tile& tile, Memory memory) {
  return {{memory, tile.warp_first}};
}

/// The item before each of an input's, or after it, or the nearest that there is.
template <bool After, class Own, class Others, class T = typename Own::Item>
struct SkimmedBeside : OnlySkimmed {
  SkimmedMemory<Own, false> own;
  SkimmedMemory<Others, false> others;  // from the neighbour of the warp's first item
  u32 missing;                          // 1 if that has none
  u32 last;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_items(u32 item) const {
    Group<T, Count> group = moved_by_one<After>(own.template begin_items<Count>(item));
    const u32 other = After ? min(item + Count - 1, last) : max(item, missing) - missing;
    group[After ? Count - 1 : 0] = others.template begin_items<1>(other)[0];
    return group;
  }
};

/// `moved` is the input, shifted by one item.
template <bool After, class Tile, class Own, class Moved, class T = typename Own::Item>
SWEEP_INLINE auto skimmed_beside(const Tile& tile, Own own, Moved moved) {
  const auto others = item_by_item(reinterpret_cast<T*>(moved.data), moved.spacing.spacing);
  const i64 last = moved.spacing.count - 1,
            first = After ? min(tile.warp_first + 1, last) : max(tile.warp_first - 1, 0ll);
  return SkimmedBeside<After, Own, decltype(others)>{
      {}, skimmed<false>(tile, own), {{others, first}}, tile.warp_first == 0, u32(min(last - first, Tile::size))};
}

template <class Tile, class T, bool Writes>
struct SkimmedStage {
  Stage<T, Tile::items> stage;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_items(u32 item) const {
    return Writes ? Group<T, Count>{} : stage.template read<Count>(item);
  }

  template <int Count>
  SWEEP_INLINE void end_items(u32 item, bool are_real, const Group<T, Count>& group) const {
    if (Writes && are_real) stage.write(item, group);
  }
};

template <bool Writes, class Tile, class T>
SWEEP_INLINE SkimmedStage<Tile, T, Writes> skimmed(const Tile&, Input<Tile, T> staged) {
  return {staged.stage};
}

template <class Tile>
struct SkimmedMarks {
  Marks<Tile> marks;

  template <int Count>
  struct Answers {
    u32 bits;

    SWEEP_INLINE FlagSetter operator[](int i) { return {bits, 1u << i}; }
  };

  template <int Count>
  SWEEP_INLINE Answers<Count> begin_items(u32) const {
    return {};
  }

  template <int Count>
  SWEEP_INLINE void end_items(u32 item, bool are_real, const Answers<Count>& answers) const {
    u32 bits = are_real ? answers.bits : 0;
    if constexpr (Count == 1) {
      bits = __ballot_sync(all_lanes, bits);
      if (lane_index() == 0) atomicOr(&marks.words[item / 32], bits << item % 32);
    } else {
      constexpr u32 together = Count < 8 ? 8 : Count;
#pragma unroll
      for (u32 lanes = 1; lanes * Count < together; lanes *= 2)
        bits |= __shfl_down_sync(all_lanes, bits, lanes) << lanes * Count;
      if (are_real && item % together == 0) reinterpret_cast<Piece<together / 8>*>(marks.words)[item / together] = bits;
    }
  }
};

template <bool Writes, class Tile>
SWEEP_INLINE SkimmedMarks<Tile> skimmed(const Tile&, Marks<Tile> marks) {
  return {marks};
}

template <int Count, int AtOnce, class Stream>
SWEEP_INLINE auto begin_turns(const u32 (&items)[AtOnce], const Stream& stream) {
  Several<decltype(stream.template begin_items<Count>(0)), AtOnce> groups;
#pragma unroll
  for (int turn = 0; turn < AtOnce; ++turn) groups[turn] = stream.template begin_items<Count>(items[turn]);
  return groups;
}

// Lanes past the `end` repeat the last group, so that no read needs a branch and all can be in flight.
template <int Count, int AtOnce, class Step, class... Streams>
SWEEP_INLINE void skim_turns(i64 warp_first, u32 first, u32 end, Step& step, const Streams&... streams) {
  const auto own = [&](u32 turn) { return first + (32 * turn + lane_index()) * Count; };
  u32 items[AtOnce];
#pragma unroll
  for (int turn = 0; turn < AtOnce; ++turn) items[turn] = min(own(turn), end - Count);
  [&](auto... groups) {
#pragma unroll
    for (int turn = 0; turn < AtOnce; ++turn) {
#pragma unroll
      for (int i = 0; i < Count; ++i) step(warp_first + (items[turn] + i), groups[turn][i]...);
      (streams.end_items(items[turn], own(turn) < end, groups[turn]), ...);
    }
  }(begin_turns<Count>(items, streams)...);
}

/// Calls `step(index, an item of each stream...)` for the warp's real items, in any order and for some more than once.
/// A lane takes `Count` consecutive items, and reads `AtOnce` such groups before it works on any.
template <int Count, int AtOnce, class Tile, class Step, class... Streams>
SWEEP_INLINE void skim(const Tile& tile, Step step, const Streams&... streams) {
  const u32 count = tile.warp_count, in_groups = count / Count * Count;
  __syncwarp();
#pragma unroll 1
  for (u32 first = 0; first < in_groups; first += 32 * Count * AtOnce)
    skim_turns<Count, AtOnce>(tile.warp_first, first, in_groups, step, streams...);
  __syncwarp();
  if (Count == 1 || in_groups == count) return;
  skim_turns<1, 1>(tile.warp_first, in_groups, count, step, streams...);
  __syncwarp();
}

}  // namespace sweep::device
