// Shares the items that a filter keeps out among a warp's lanes, so that neighbouring lanes write neighbouring places.
#pragma once

#include "dsl/device/flags.cuh"
#include "dsl/device/kept_writer.cuh"

namespace sweep::device {

/// The piece in which an item moves between two memories.
template <class T, u32 From, u32 To>
constexpr u32 piece_between = widest_access<(sizeof(T) | From | To)>;

/// Where kept items come from. `item` counts from the warp's first, and may be past the last unless it is `wanted`.
template <class Tile, class T>
struct PickedFromStage {
  static constexpr u32 access = 16;

  Stage<T, Tile::items> stage;

  template <u32 Bytes>
  SWEEP_INLINE Piece<Bytes> piece(u32 item, u32 byte, bool) const {
    return *reinterpret_cast<const Piece<Bytes>*>(stage.at(item * u32(sizeof(T)) + byte));
  }
};

template <class Source>
struct PickedFromMemory {
  static constexpr u32 access = Source::access;

  Onwards<Source> source;

  template <u32 Bytes>
  SWEEP_INLINE Piece<Bytes> piece(u32 item, u32 byte, bool wanted) const {
    return __ldg(reinterpret_cast<const Piece<Bytes>*>(source.at(wanted ? item : 0, byte)));
  }
};

template <class Tile, class T>
SWEEP_INLINE PickedFromStage<Tile, T> picked_from(const Tile&, Input<Tile, T> input) {
  return {input.stage};
}

template <class Tile, class T, u32 Access, class Spacing>
SWEEP_INLINE auto picked_from(const Tile& tile, Global<T, Access, Spacing> source) {
  return PickedFromMemory<decltype(source)>{{source, tile.warp_first}};
}

template <class T, class From>
SWEEP_INLINE T picked_item(const From& from, u32 item, bool wanted) {
  constexpr u32 bytes = piece_between<T, From::access, 16>;
  InPieces<T, bytes> read;
#pragma unroll
  for (u32 i = 0; i < read.count; ++i) read.piece[i] = from.template piece<bytes>(item, i * bytes, wanted);
  return read.value;
}

/// Where a warp's kept items go. `place` counts from the first of them.
template <class Target, class T = typename Target::Item>
struct KeptTarget {
  using Item = T;
  static constexpr u32 access = Target::access;

  Onwards<Target> target;
  u32 room;

  template <class Value>
  SWEEP_INLINE void put_piece(bool wanted, u32 place, u32 byte, const Value& piece) const {
    store_if(wanted && place < room, target.at(place, byte), piece);
  }

  SWEEP_INLINE void put(bool wanted, u32 place, const T& item) const {
    constexpr u32 bytes = piece_between<T, access, 16>;
    const InPieces<T, bytes> written{item};
#pragma unroll
    for (u32 i = 0; i < written.count; ++i) put_piece(wanted, place, i * bytes, written.piece[i]);
  }
};

/// Up to `Listed` kept items are first listed in shared memory. If there are more, the warp goes through all its items.
template <class Tile, u32 Listed>
class Picker {
  using Entry = Piece<(32 * Tile::items > 1 << 16 ? 4 : 2)>;
  static constexpr u32 items = Tile::items, words = Flags<Tile>::count;

 public:
  template <class Place>
  SWEEP_INLINE Picker(const Flags<Tile>& kept, Places<Place> places, u32 list)
      : kept_(kept),
        share_(places),
        list_(shared_at<Entry>(Tile::shared_start() + list)),
        is_listed_(Listed == 32 * items || __all_sync(all_lanes, share_.warp_count <= Listed)) {
    __syncwarp();
    if (!is_listed_) return;
    Entry* next = list_ + share_.place;
    kept.for_each_word([&](u32 w) {
      for (u32 bits = kept.words[w]; bits != 0; bits &= bits - 1)
        *next++ = lane_index() * items + 32 * w + __ffs(bits) - 1;
    });
    __syncwarp();
  }

  /// Nothing is written from `capacity` on.
  template <class Target>
  SWEEP_INLINE KeptTarget<Target> into(Target target, i64 capacity) const {
    return {{target, share_.warp_first}, share_.room(capacity)};
  }

  /// Calls `visit(item, place, is_kept)`, at least for each kept item.
  template <u32 AtOnce, class Visit>
  SWEEP_INLINE void for_each(Visit visit) const {
    if (is_listed_) {
      in_turns<(AtOnce + 1) / 2>(share_.warp_count,
                                 [&](u32 place, bool wanted) { visit(u32(list_[place]), place, wanted); });
      return;
    }
    constexpr u32 per_word = items < 32 ? items : 32;
    const u32 bit = 1u << lane_index() % per_word;
#pragma unroll(AtOnce > words ? AtOnce / words : 1)
    for (u32 first = 0; first < 32; first += 32 / per_word) {
      const u32 owner = first + lane_index() / per_word;
      u32 own_place = share_.place;
      kept_.for_each_word([&](u32 w) {
        const u32 bits = from_lane(kept_.words[w], owner);
        visit(first * items + 32 * w + lane_index(), from_lane(own_place, owner) + __popc(bits & (bit - 1)),
              (bits & bit) != 0);
        own_place += __popc(kept_.words[w]);
      });
    }
  }

  /// The kept items as they are. Where all can be listed, neighbouring lanes take neighbouring pieces.
  template <class From, class To, class T = typename To::Item>
  SWEEP_INLINE void copy(const From& from, const To& to) const {
    constexpr u32 bytes = piece_between<T, From::access, To::access>, pieces = sizeof(T) / bytes;
    if constexpr (Listed == 32 * items) {
      in_turns<8>(share_.warp_count * pieces, [&](u32 piece, bool wanted) {
        const u32 place = piece / pieces, byte = piece % pieces * bytes;
        to.put_piece(wanted, place, byte, from.template piece<bytes>(list_[place], byte, true));
      });
    } else {
      for_each<8>([&](u32 item, u32 place, bool wanted) { to.put(wanted, place, picked_item<T>(from, item, wanted)); });
    }
  }

 private:
  // Lanes without a number of their own repeat the last, so that several reads can be in flight.
  template <u32 AtOnce, class F>
  SWEEP_INLINE static void in_turns(u32 count, F f) {
#pragma unroll 1
    for (u32 first = 0; first < count; first += 32 * AtOnce) {
#pragma unroll
      for (u32 turn = 0; turn < AtOnce; ++turn) {
        const u32 number = first + 32 * turn + lane_index();
        f(min(number, count - 1), number < count);
      }
    }
  }

  Flags<Tile> kept_;
  Share share_;
  Entry* list_;
  bool is_listed_;
};

/// A filtered output that has a place in a stage for every item. Items stay in their places until the walk has ended.
template <class Tile, bool AreThere, class T>
struct SiftedWriter {
  Input<Tile, T> staged;
  FlagWriter<Tile> kept{};

  template <int Count>
  struct Sieve {
    FlagSetter bits;
    Group<T, Count> items;

    struct Slot {
      Sieve& sieve;
      int i;

      SWEEP_INLINE void push_if(bool is_kept, const T& item) const {
        if constexpr (!AreThere) sieve.items[i] = item;
        sieve.bits[i].set(is_kept);
      }
    };

    SWEEP_INLINE Slot operator[](int i) { return {*this, i}; }
  };

  template <int Count>
  SWEEP_INLINE Sieve<Count> begin_group(u32 first) {
    return {kept.template begin_group<Count>(first)};
  }

  template <int Count>
  SWEEP_INLINE void end_group(u32 first, const Sieve<Count>& sieve) const {
    if constexpr (!AreThere) staged.stage.write(lane_index() * Tile::items + first, sieve.items);
  }

  SWEEP_INLINE void end_batch(u32 first) { kept.end_batch(first); }
};

/// With `AreThere`, the stage is that of an input which holds these very items.
template <bool AreThere, class T, class Tile>
SWEEP_INLINE SiftedWriter<Tile, AreThere, T> write_sifted(const Tile& tile, u32 place) {
  return {stage_at<T>(tile, place)};
}

}  // namespace sweep::device
