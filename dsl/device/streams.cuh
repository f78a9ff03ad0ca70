// What a tile's walk reads and writes. Each stream hands out a group of items, takes it back, and may act once a batch
// of groups has ended, when the whole warp is there.
#pragma once

#include "dsl/device/stage.cuh"

namespace sweep::device {

struct OnlyRead {
  template <class AnyGroup>
  SWEEP_INLINE void end_group(u32, const AnyGroup&) const {}

  SWEEP_INLINE void end_batch(u32) const {}
};

template <class Tile, class T>
struct Input : OnlyRead {
  Stage<T, Tile::items> stage;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32 first) const {
    return stage.template read<Count>(Tile::slot() * Tile::items + first);
  }
};

template <class T, class Tile>
SWEEP_INLINE Input<Tile, T> stage_at(const Tile& tile, u32 place) {
  return {{}, {tile.shared_start() + place}};
}

/// Each item becomes the one after it, or before it. That leaves the last, or the first, for the caller to set.
template <bool After, class T, int Count>
SWEEP_INLINE Group<T, Count> moved_by_one(Group<T, Count> own) {
  Group<T, Count> moved;
#pragma unroll
  for (int i = 0; i + 1 < Count; ++i) moved[After ? i : i + 1] = own[After ? i + 1 : i];
  return moved;
}

/// The item before each of an input's, or after it, from that input's stage. An output may overwrite the items that the
/// walk has passed, so the last of those is kept in a register.
template <class Tile, class T, bool After>
struct Beside : OnlyRead {
  static constexpr u32 items = Tile::items;

  Input<Tile, T> input;
  T outside;  // this thread's items. Until `settle`, the warp's
  T passed{};

  /// Once the input has arrived.
  SWEEP_INLINE void settle() {
    if (const u32 item = After ? (Tile::slot() + 1) * items : Tile::slot() * items - 1; item < 32 * items)
      outside = input.stage.template read<1>(item)[0];
    __syncwarp();
  }

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32 first) {
    Group<T, Count> own = input.template begin_group<Count>(first), moved = moved_by_one<After>(own);
    T& next = moved[After ? Count - 1 : 0];
    if (After ? first + Count == items : first == 0) next = outside;
    else if (After == Tile::reverse) next = passed;
    else next = input.template begin_group<1>(After ? first + Count : first - 1)[0];
    passed = own[After ? 0 : Count - 1];
    return moved;
  }
};

/// `moved` is the input, shifted by one item.
template <bool After, class Tile, class T, class Source>
SWEEP_INLINE Beside<Tile, T, After> beside(const Tile& tile, Input<Tile, T> input, Source moved) {
  return {{}, input, tile.warp_count > 0 ? moved[tile.warp_first + (After ? 32 * Tile::items - 1 : 0)] : T{}};
}

/// An input that repeats each of its items at least as often as a thread has items, so that a thread meets two at most.
template <class T>
struct Held : OnlyRead {
  T earlier;
  T later;
  u32 change;  // the first of the thread's items that is `later`

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32 first) const {
    Group<T, Count> group;
#pragma unroll
    for (u32 i = 0; i < Count; ++i) group[i] = first + i < change ? earlier : later;
    return group;
  }
};

template <class Tile, class Source, class T = typename Source::Item>
SWEEP_INLINE Held<T> hold(const Tile& tile, Source source) {
  const u32 own = Tile::slot() * Tile::items;
  if (own >= tile.warp_count) return {};
  const i64 first = tile.warp_first + own;
  const Divisor run = source.spacing.last_extent();
  return {{},
          source[first],
          source[tile.warp_first + min(own + Tile::items, tile.warp_count) - 1],
          u32(min(run.value - left_over<u64>(first, run), u64(Tile::items)))};
}

/// The bytes after the last whole piece of a warp's real items, shared out among the lanes as `move(offset)`.
template <u32 Access, u32 ItemAccess, class Move>
SWEEP_INLINE void for_each_leftover(u32 bytes, Move move) {
  if constexpr (Access > ItemAccess)
    if (const u32 offset = bytes / Access * Access + lane_index() * ItemAccess; offset < bytes) move(offset);
}

/// Starts to load the warp's items. It reads no byte outside them.
template <class Tile, class Source, class T = typename Source::Item>
SWEEP_INLINE Input<Tile, T> load(const Tile& tile, Source source, u32 place) {
  const Stage<T, Tile::items> stage{tile.shared_start() + place};
  const auto load_piece = [&](u32 offset) {
    start_load<Source::access>(stage.at(offset), source.at(tile.warp_first, offset));
  };
  if (tile.is_full) {
    stage.template for_each_piece<Source::access, Source::is_cheap>(load_piece);
    return {{}, stage};
  }
  const u32 bytes = tile.warp_count * sizeof(T);
  stage.template for_each_piece<Source::access, false>([&](u32 offset) {
    if (offset + Source::access <= bytes) load_piece(offset);
  });
  for_each_leftover<Source::access, Source::item_access>(bytes, [&](u32 offset) {
    start_load<Source::item_access>(stage.at(offset), source.at(tile.warp_first, offset));
  });
  return {{}, stage};
}

/// Items that a walk leaves in a stage.
template <class Tile, class T>
struct StageWriter {
  Input<Tile, T> staged;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32) const {
    return {};
  }

  template <int Count>
  SWEEP_INLINE void end_group(u32 first, const Group<T, Count>& group) const {
    staged.stage.write(Tile::slot() * Tile::items + first, group);
  }

  SWEEP_INLINE void end_batch(u32) const {}
};

template <class T, class Tile>
SWEEP_INLINE StageWriter<Tile, T> write_stage(const Tile& tile, u32 place) {
  return {stage_at<T>(tile, place)};
}

/// Whether the batch from `first` is a thread's last in a round of `Round` items.
template <class Tile, int Round>
SWEEP_INLINE bool ends_round(u32 first) {
  return (Tile::reverse ? first : first + Tile::batch) % Round == 0;
}

/// An output with one item for each of the tile's. It leaves through its stage, `Round` items of each thread at a time.
template <class Tile, int Round, class Target, class T = typename Target::Item>
struct AllWriter {
  const Tile& tile;
  Target target;
  Stage<T, Round> stage;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32) const {
    return {};
  }

  template <int Count>
  SWEEP_INLINE void end_group(u32 first, const Group<T, Count>& group) const {
    stage.write(Tile::slot() * Round + first % Round, group);
  }

  SWEEP_INLINE void end_batch(u32 first) const {
    if constexpr (Round < Tile::items)
      if (ends_round<Tile, Round>(first)) flush(first / Round);
  }

  /// An only round leaves after the walk. Within it, all its addresses would be worked out first, and held in
  /// registers.
  SWEEP_INLINE void flush(u32 round = 0) const {
    __syncwarp();
    if (tile.is_full)
      stage.template for_each_piece<access, Target::is_cheap>(
          [&](u32 from) { copy_out<access>(from, place_of(from, round)); });
    else flush_real_items(round);
    __syncwarp();
  }

 private:
  static constexpr u32 round_bytes = Round * sizeof(T), thread_bytes = Tile::items * sizeof(T);
  static constexpr u32 access =
      Round == Tile::items || round_bytes % Target::access == 0 ? Target::access : widest_access<round_bytes>;

  // From a byte of the stage to a byte of the warp's items.
  SWEEP_INLINE static u32 place_of(u32 from, u32 round) {
    return Round == Tile::items ? from : from / round_bytes * thread_bytes + round * round_bytes + from % round_bytes;
  }

  template <u32 Bytes>
  SWEEP_INLINE void copy_out(u32 from, u32 to) const {
    copy_piece<Bytes>(target.at(tile.warp_first, to), stage.at(from));
  }

  SWEEP_INLINE void flush_real_items(u32 round) const {
    const u32 bytes = tile.warp_count * sizeof(T);
    stage.template for_each_piece<access, false>([&](u32 from) {
      if (const u32 to = place_of(from, round); to + access <= bytes) copy_out<access>(from, to);
    });
    for_each_leftover<access, Target::item_access>(bytes, [&](u32 to) {
      if (to % thread_bytes / round_bytes == round)
        copy_out<Target::item_access>(to / thread_bytes * round_bytes + to % round_bytes, to);
    });
  }
};

template <int Round, class Tile, class Target>
SWEEP_INLINE AllWriter<Tile, Round, Target> write_all(const Tile& tile, Target target, u32 place) {
  return {tile, target, {tile.shared_start() + place}};
}

}  // namespace sweep::device
