// What a tile's walk reads and writes. Each stream hands out a group of items, takes it back, and may act once a batch
// of groups has ended, when the whole warp is there.
#pragma once

#include "dsl/device/stage.cuh"

namespace sweep::device {

template <class Tile, class T>
struct Input {
  Stage<T, Tile::items> stage;

  template <int Count>
  SWEEP_INLINE Group<T, Count> begin_group(u32 first) const {
    return stage.template read<Count>(Tile::slot() * Tile::items + first);
  }

  template <class AnyGroup>
  SWEEP_INLINE void end_group(u32, const AnyGroup&) const {}

  SWEEP_INLINE void end_batch(u32) const {}
};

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
  const u32 bytes = tile.warp_count * sizeof(T);
  stage.template for_each_piece<Source::access>([&](u32 offset) {
    if (offset + Source::access <= bytes)
      start_load<Source::access>(stage.at(offset), source.at(tile.warp_first, offset));
  });
  for_each_leftover<Source::access, Source::item_access>(bytes, [&](u32 offset) {
    start_load<Source::item_access>(stage.at(offset), source.at(tile.warp_first, offset));
  });
  return {stage};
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
    if (!ends_round<Tile, Round>(first)) return;
    constexpr u32 round_bytes = Round * sizeof(T), thread_bytes = Tile::items * sizeof(T);
    constexpr u32 access =
        Round == Tile::items || round_bytes % Target::access == 0 ? Target::access : widest_access<round_bytes>;
    const u32 round = first / Round, bytes = tile.warp_count * sizeof(T);
    __syncwarp();
    stage.template for_each_piece<access>([&](u32 from) {
      const u32 to =
          Round == Tile::items ? from : from / round_bytes * thread_bytes + round * round_bytes + from % round_bytes;
      if (to + access <= bytes) copy_piece<access>(target.at(tile.warp_first, to), stage.at(from));
    });
    for_each_leftover<access, Target::item_access>(bytes, [&](u32 to) {
      if (to % thread_bytes / round_bytes != round) return;
      copy_piece<Target::item_access>(target.at(tile.warp_first, to),
                                      stage.at(to / thread_bytes * round_bytes + to % round_bytes));
    });
    __syncwarp();
  }
};

template <int Round, class Tile, class Target>
SWEEP_INLINE AllWriter<Tile, Round, Target> write_all(const Tile& tile, Target target, u32 place) {
  return {tile, target, {tile.shared_start() + place}};
}

/// An output of the items that a filter keeps. Each thread packs its own, and the warp then copies them out together.
/// In an input's stage, that overwrites only items that the thread has read.
template <class Tile, int Round, class Target, class T = typename Target::Item>
struct KeptWriter {
  Target target;
  Stage<T, Round> stage;
  i64 warp_place;  // of the warp's first kept item
  u32 room;        // in the target, from there
  u32 place;       // of this thread's first staged item, from there
  u32 staged = 0;

  struct Pusher {
    KeptWriter& writer;

    SWEEP_INLINE KeptWriter& operator[](int) const { return writer; }
  };

  template <int Count>
  SWEEP_INLINE Pusher begin_group(u32) {
    return {*this};
  }

  SWEEP_INLINE void push(const T& item) {
    Group<T, 1> group;
    group[0] = item;
    stage.write(lane_index() * Round + staged++, group);
  }

  SWEEP_INLINE void end_group(u32, const Pusher&) const {}

  // As many lanes serve one thread's items as the fullest thread needs, so few items take few turns.
  SWEEP_INLINE void end_batch(u32 first) {
    if (!ends_round<Tile, Round>(first)) return;
    const u32 count = place < room ? min(staged, room - place) : 0;
    u32 shift = 0;
    while (shift < 5 && __any_sync(all_lanes, count > 1u << shift)) ++shift;
    __syncwarp();
#pragma unroll 4
    for (u32 owner = lane_index() >> shift; owner < 32; owner += 32 >> shift) {
      const u32 owner_count = from_lane(count, owner), owner_place = from_lane(place, owner);
#pragma unroll
      for (u32 i = lane_index() & ((1u << shift) - 1), turn = 0; turn < (Round + 31) / 32; ++turn, i += 32)
        if (i < owner_count) copy_out(owner * Round + i, owner_place + i);
    }
    __syncwarp();
    place += staged;
    staged = 0;
  }

 private:
  SWEEP_INLINE void copy_out(u32 from, u32 to) const {
    constexpr u32 access = Target::item_access;
    char* item = target.at(warp_place, to * sizeof(T));
#pragma unroll 4
    for (u32 byte = 0; byte < sizeof(T); byte += access)
      copy_piece<access>(item + byte, stage.at(from * sizeof(T) + byte));
  }
};

/// `first` is the place of this thread's first kept item. Nothing is written from `capacity` on.
template <int Round, class Tile, class Target, class Place>
SWEEP_INLINE KeptWriter<Tile, Round, Target> write_kept(const Tile& tile, Target target, u32 place, Place first,
                                                        i64 capacity) {
  const i64 warp_place = from_lane(first, 0);
  const u32 room = max(0ll, min(capacity - warp_place, i64(32 * Tile::items)));
  return {target, {tile.shared_start() + place}, warp_place, room, static_cast<u32>(first - warp_place)};
}

}  // namespace sweep::device
