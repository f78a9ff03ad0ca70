// Where rows and segments begin or end in a flat tile: a bit for each item, in shared memory.
#pragma once

#include "dsl/device/faults.cuh"
#include "dsl/device/flags.cuh"

namespace sweep::device {

template <class Tile>
struct Marks : OnlyRead {
  u32* words;

  SWEEP_INLINE explicit Marks(u32 place) : words(shared_at<u32>(Tile::shared_start() + place)) {
    for (u32 word = lane_index(); word < Tile::items; word += 32) words[word] = 0;
    __syncwarp();
  }

  /// `item` counts from the warp's first.
  SWEEP_INLINE void set(u32 item) const { atomicOr(&words[item / 32], 1u << item % 32); }

  template <int Count>
  SWEEP_INLINE Bits begin_group(u32 first) const {
    const u32 item = Tile::slot() * Tile::items + first;
    return {words[item / 32] >> item % 32};
  }

  SWEEP_INLINE Flags<Tile> own(Flags<Tile> real) const {
    real.for_each_word([&](u32 w) { real.words[w] &= begin_group<1>(32 * w).word; });
    return real;
  }
};

template <class Tile>
struct RareMarks : Marks<Tile> {
  SWEEP_INLINE bool is_quiet(u32 first) const {
    return this->template begin_group<1>(first).word << (32 - Tile::batch) == 0;
  }
};

/// Marks the first item of each row, or the last.
template <bool Last, class Tile>
SWEEP_INLINE Marks<Tile> mark_rows(const Tile& tile, Divisor row, u32 place) {
  const Marks<Tile> marks(place);
  const u64 into_row = left_over<u64>(tile.warp_first + Last, row);
  for (u64 item = (into_row > 0 ? row.value - into_row : 0) + lane_index() * row.value; item < tile.warp_count;
       item += 32 * row.value)
    marks.set(item);
  return marks;
}

/// Offsets that may be wrong. Every search of them ends, and stays among them.
template <class Source>
struct Offsets {
  static constexpr i64 beyond = 0x7fffffffffffffff;

  Source entries;
  i64 count;

  SWEEP_INLINE i64 operator[](i64 i) const { return i < count ? i64(entries[i]) : beyond; }

  /// Less than 32 places before the first offset of at least `item`. The whole warp searches, 32 ways at a time.
  SWEEP_INLINE i64 shortly_before(i64 item) const {
    i64 i = 0;
    for (int shift = (63 - __clzll(count)) / 5 * 5; shift > 0; shift -= 5)
      i += i64(__popc(__ballot_sync(all_lanes, (*this)[i + (i64(lane_index() + 1) << shift) - 1] < item))) << shift;
    return i;
  }

  SWEEP_INLINE bool has(i64 item, i64 low, i64 high) const {
    while (low < high) {
      if (const i64 middle = low + (high - low) / 2; (*this)[middle] < item) low = middle + 1;
      else high = middle;
    }
    return (*this)[low] == item;
  }

  /// The blocks share the offsets out among them.
  SWEEP_INLINE void check(ErrorWord error, i64 length) const {
    constexpr int at_once = 4;
    if (count == 0) raise(error, {true, Fault::no_offsets});
    const i64 first = i64(blockIdx.x) * blockDim.x + threadIdx.x, step = i64(gridDim.x) * blockDim.x;
    i64 wrong = count;
#pragma unroll 1
    for (i64 i = first * at_once; i < count; i += step * at_once) {
      i64 before = entries[max(i - 1, 0ll)];
#pragma unroll
      for (int turn = 0; turn < at_once; ++turn) {
        const i64 own = entries[min(i + turn, count - 1)];
        if (fault_of_offset(own, before, i + turn, count, length) != Fault::no_fault) wrong = min(wrong, i + turn);
        before = own;
      }
    }
    if (wrong == count) return;
    const i64 own = entries[wrong], before = entries[max(wrong - 1, 0ll)];
    const Fault fault = fault_of_offset(own, before, wrong, count, length);
    raise(error, {true, fault, own, fault == Fault::offset_falls ? before : length}, wrong);
  }
};

template <class Source>
SWEEP_INLINE Offsets<Source> offsets_in(Source entries, i64 count) {
  return {entries, count};
}

/// Marks the first item of each segment, or the last.
template <bool Last, class Tile, class Source>
SWEEP_INLINE Marks<Tile> mark_segments(const Tile& tile, const Offsets<Source>& offsets, u32 place) {
  constexpr int most_for_each_item = 16;
  const Marks<Tile> marks(place);
  if (tile.warp_count == 0) return marks;
  const i64 first = tile.warp_first + Last, end = first + tile.warp_count;
  const auto mark = [&](i64 offset) {
    if (u64(offset) - u64(first) < tile.warp_count) marks.set(offset - first);
  };

  // Mostly a warp's segments are few.
  i64 low = offsets.shortly_before(first);
  const auto marks_last = [&]<int Turns>() {
    i64 next[Turns];
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) next[turn] = offsets[low + 32 * turn + lane_index()];
#pragma unroll
    for (int turn = 0; turn < Turns; ++turn) mark(next[turn]);
    low += 32 * Turns;
    return __any_sync(all_lanes, next[Turns - 1] >= end);
  };
  if (marks_last.template operator()<2>()) return marks;
#pragma unroll 1
  for (int seen = 0; seen < most_for_each_item * Tile::items; seen += 8)
    if (marks_last.template operator()<8>()) return marks;

  // Among very many, most are empty, and it is faster to look for each item.
  const i64 high = offsets.shortly_before(end) + 32;
  for (u32 item = lane_index(); item < tile.warp_count; item += 32)
    if (offsets.has(first + item, low, high)) marks.set(item);
  return marks;
}

}  // namespace sweep::device
