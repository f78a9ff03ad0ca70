// The output of the items that a filter keeps, through a stage of its own.
#pragma once

#include "dsl/device/streams.cuh"

namespace sweep::device {

/// Where a thread's kept items go: `count` of them, from place `first` of the result.
template <class Place>
struct Places {
  Place first;
  Place count;
};

/// A target whose items from place `earlier` on go to the start of its memory, if the chunk has a window on it.
template <class Target>
SWEEP_INLINE Target windowed(Target target, const Chunk& chunk, int store, i64 earlier, i64 so_far,
                             bool is_last_thread) {
  if (store >= most_windowed_stores || (chunk.windowed_stores >> store & 1) == 0) return target;
  if (is_last_thread) chunk.kept[store] = {earlier, so_far};
  target.data -= earlier * sizeof(typename Target::Item);
  return target;
}

/// The same within a warp.
struct Share {
  i64 warp_first;  // the place of the warp's first kept item; `place` and `room` count from it
  u32 place;
  u32 warp_count;

  template <class Place>
  SWEEP_INLINE explicit Share(Places<Place> places)
      : warp_first(from_lane(places.first, 0)),
        place(places.first - warp_first),
        warp_count(from_lane(place + u32(places.count), 31)) {}

  /// The warp's items that fit in a target.
  SWEEP_INLINE u32 room(i64 capacity) const { return max(0ll, min(capacity - warp_first, i64(warp_count))); }
};

/// The whole warp's items are packed as one run if they fit. Otherwise each thread packs its own, `Round` at a time,
/// and the warp then copies them out together.
template <class Tile, int Round, class Target, class T = typename Target::Item>
class KeptWriter {
  static constexpr u32 width = sizeof(T), access = Target::item_access;
  static constexpr u32 pitch = Round + 1;  // odd, to spread the threads over the banks

 public:
  /// Nothing is written from `capacity` on.
  template <class Place>
  SWEEP_INLINE KeptWriter(Target target, u32 stage_start, Places<Place> places, i64 capacity)
      : stage_start_(stage_start),
        share_(places),
        room_(share_.room(capacity)),
        target_(target, share_.warp_first),
        as_one_run_(__all_sync(all_lanes, share_.warp_count <= 32 * pitch)),
        cursor_((as_one_run_ ? share_.place : lane_index() * pitch) * width) {}

  struct Pusher {
    KeptWriter& writer;

    SWEEP_INLINE KeptWriter& operator[](int) const { return writer; }
  };

  template <int Count>
  SWEEP_INLINE Pusher begin_group(u32) {
    return {*this};
  }

  SWEEP_INLINE void push_if(bool is_kept, const T& item) {
    if (!is_kept) return;
    const InPieces<T, access> parts{item};
#pragma unroll
    for (u32 i = 0; i < width / access; ++i) copy_piece<access>(staged(cursor_ + i * access), &parts.piece[i]);
    cursor_ += width;
  }

  SWEEP_INLINE void end_group(u32, const Pusher&) const {}

  SWEEP_INLINE void end_batch(u32 first) {
    if (as_one_run_ ? !ends_round<Tile, Tile::items>(first) : !ends_round<Tile, Round>(first)) return;
    __syncwarp();
    if (as_one_run_) flush_run();
    else flush_threads();
    __syncwarp();
  }

 private:
  SWEEP_INLINE char* staged(u32 offset) const { return shared_at<char>(stage_start_ + offset); }

  SWEEP_INLINE void flush_run() const {
#pragma unroll 4
    for (u32 offset = lane_index() * access; offset < room_ * width; offset += 32 * access)
      copy_piece<access>(target_.memory.at(target_.first, offset), staged(offset));
  }

  // As many lanes serve one thread's items as the fullest thread needs, so few items take few turns.
  SWEEP_INLINE void flush_threads() {
    constexpr u32 turns_at_once = 8;
    const u32 pushed = cursor_ / width - lane_index() * pitch;
    const u32 count = share_.place < room_ ? min(pushed, room_ - share_.place) : 0;
    const u32 shift = 3 + __any_sync(all_lanes, count > 8) + __any_sync(all_lanes, count > 16);
#pragma unroll 1
    for (u32 i = lane_index() & ((1u << shift) - 1); __any_sync(all_lanes, i / 32 * 32 < count); i += 32) {
#pragma unroll 1
      for (u32 turn = 0; turn < 1u << shift; turn += turns_at_once) {
#pragma unroll(width <= 16 ? turns_at_once : 1)
        for (u32 step = 0; step < turns_at_once; ++step) {
          const u32 owner = (turn + step) * (32 >> shift) + (lane_index() >> shift);
          copy_out(owner * pitch + min(i, Round - 1), from_lane(share_.place, owner) + i, i < from_lane(count, owner));
        }
      }
    }
    share_.place += pushed;
    cursor_ -= pushed * width;
  }

  // The read is unconditional, so that several can be in flight.
  SWEEP_INLINE void copy_out(u32 from, u32 to, bool wanted) const {
#pragma unroll 4
    for (u32 byte = 0; byte < width; byte += access) {
      Piece<access> piece;
      copy_piece<access>(&piece, staged(from * width + byte));
      store_if(wanted, target_.at(to, byte), piece);
    }
  }

  u32 stage_start_;
  Share share_;  // its place is that of this thread's first staged item
  u32 room_;
  Onwards<Target> target_;
  bool as_one_run_;
  u32 cursor_;  // in the stage
};

template <int Round, class Tile, class Target, class Place>
SWEEP_INLINE auto write_kept(const Tile& tile, Target target, u32 place, Places<Place> places, i64 capacity) {
  return KeptWriter<Tile, Round, Target>(target, tile.shared_start() + place, places, capacity);
}

}  // namespace sweep::device
