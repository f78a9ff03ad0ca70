// The output of the items that a filter keeps, where a stage has a place for every item.
#pragma once

#include "dsl/device/kept_writer.cuh"
#include "dsl/device/marks.cuh"

namespace sweep::device {

/// Items stay in their places, and a bit marks those that are kept. The warp then copies them out, 32 places at a time.
/// With `AreThere`, the stage is that of an input which holds these very items.
template <class Tile, bool AreThere, class Target, class T = typename Target::Item>
class SiftedWriter {
 public:
  /// Nothing is written from `capacity` on.
  template <class Place>
  SWEEP_INLINE SiftedWriter(Target target, u32 stage, u32 marks, Places<Place> places, i64 capacity)
      : stage_{Tile::shared_start() + stage},
        marks_(marks),
        share_(places, capacity),
        target_(target, share_.warp_first) {}

  template <int Count>
  struct Sieve {
    Group<T, Count> items;
    u32 bits;

    struct Slot {
      Sieve& sieve;
      int i;

      SWEEP_INLINE void push(const T& item) const {
        if constexpr (!AreThere) sieve.items[i] = item;
        sieve.bits |= 1u << i;
      }
    };

    SWEEP_INLINE Slot operator[](int i) { return {*this, i}; }
  };

  template <int Count>
  SWEEP_INLINE Sieve<Count> begin_group(u32) const {
    Sieve<Count> sieve;
    sieve.bits = 0;
    return sieve;
  }

  template <int Count>
  SWEEP_INLINE void end_group(u32 first, const Sieve<Count>& sieve) {
    if constexpr (!AreThere) stage_.write(lane_index() * Tile::items + first, sieve.items);
    bits_ |= sieve.bits << first % Tile::batch;
  }

  SWEEP_INLINE void end_batch(u32 first) {
    const u32 item = lane_index() * Tile::items + first;
    if constexpr (Tile::batch == 32) marks_.words[item / 32] = bits_;
    else if constexpr (Tile::items >= 32) marks_.words[item / 32] |= bits_ << item % 32;
    else atomicOr(&marks_.words[item / 32], bits_ << item % 32);
    bits_ = 0;
    if (!ends_round<Tile, Tile::items>(first)) return;
    __syncwarp();
    if (__all_sync(all_lanes, share_.count <= Tile::items / 8)) flush_own();
    else flush_together();
  }

 private:
  SWEEP_INLINE void copy_out(u32 from, u32 to, bool wanted) const {
    constexpr u32 access = Target::item_access;
#pragma unroll 4
    for (u32 byte = 0; byte < sizeof(T); byte += access) {
      Piece<access> piece;
      copy_piece<access>(&piece, stage_.at(from * u32(sizeof(T)) + byte));
      store_if(wanted && to < share_.room, target_.at(to, byte), piece);
    }
  }

  // So few that each thread stores its own.
  SWEEP_INLINE void flush_own() const {
    constexpr u32 own = Tile::items < 32 ? (1u << Tile::items % 32) - 1 : ~0u;
    u32 place = share_.place;
    for (u32 item = lane_index() * Tile::items; item < (lane_index() + 1) * Tile::items; item += 32)
      for (u32 bits = marks_.words[item / 32] >> item % 32 & own; bits != 0; bits &= bits - 1)
        copy_out(item + __ffs(bits) - 1, place++, true);
  }

  SWEEP_INLINE void flush_together() const {
    const u32 bit = 1u << lane_index();
    u32 place = 0;
#pragma unroll(sizeof(T) <= 16 ? 16 : 1)
    for (u32 word = 0; word < Tile::items; ++word) {
      const u32 bits = marks_.words[word];
      copy_out(word * 32 + lane_index(), place + __popc(bits & (bit - 1)), bits & bit);
      place += __popc(bits);
    }
  }

  Stage<T, Tile::items> stage_;
  Marks<Tile> marks_;
  Share share_;
  Onwards<Target> target_;
  u32 bits_ = 0;  // of this batch
};

template <bool AreThere, class Tile, class Target, class Place>
SWEEP_INLINE auto write_sifted(const Tile&, Target target, u32 stage, u32 marks, Places<Place> places, i64 capacity) {
  return SiftedWriter<Tile, AreThere, Target>(target, stage, marks, places, capacity);
}

}  // namespace sweep::device
