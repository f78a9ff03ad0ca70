// The schedule for one run of items: consecutive tiles, in which each thread walks consecutive items.
#pragma once

#include "dsl/device/look_back.cuh"
#include "dsl/device/memory.cuh"

namespace sweep::device {

/// A stream whose batches are nearly all zeros. The unrolled loop is compiled for those, and the others go item by
/// item.
template <class Stream>
concept MostlyQuiet = requires(const Stream& stream) { stream.is_quiet(0); };

/// Tiles lie at multiples of their size in either direction, which keeps them aligned. In reverse, the tickets, the
/// threads and each thread's items count down. A tile of `WholeRows` takes only a `span` of its items.
template <int Threads, int Items, int GroupItems, int BatchItems, bool Reverse, u32 WarpBytes, bool WholeRows>
struct FlatTile {
  static constexpr int threads = Threads, items = Items, batch = BatchItems;
  static constexpr bool reverse = Reverse;
  static constexpr i64 size = i64(Threads) * Items;

  Ticket ticket;
  u32 tiles;
  i64 first_item;
  i64 warp_first;  // the index of the warp's first item in memory
  u32 warp_count;  // how many of its items are real
  bool is_full;

  SWEEP_INLINE static u32 tiles_for(i64 length) { return length > 0 ? u64(length - 1) / size + 1 : 1; }
  SWEEP_INLINE static u32 mirrored(u32 index, u32 count) { return mirrored_if(Reverse, index, count); }

  /// The launch takes `length` items from `origin`.
  SWEEP_INLINE FlatTile(Ticket taken, i64 length, i64 origin = 0, i64 span = size)
      : ticket(taken),
        tiles(WholeRows ? gridDim.x : tiles_for(length)),
        first_item(origin + mirrored(ticket.index, tiles) * span) {
    warp_first = first_item + mirrored(warp_index(), Threads / 32) * (32 * Items);
    const i64 end = WholeRows ? min(origin + length, first_item + span) : origin + length;
    warp_count = max(0ll, min(end - warp_first, i64(32 * Items)));
    is_full = __all_sync(all_lanes, warp_count == 32 * Items);  // a vote, so that the compiler knows the warp agrees
  }

  /// The grid covers the longest that a length which depends on the data can be.
  SWEEP_INLINE bool is_beyond_end() const { return ticket.index >= tiles; }
  SWEEP_INLINE bool is_last() const { return ticket.index == tiles - 1; }
  SWEEP_INLINE bool is_last_thread() const { return is_last() && threadIdx.x == Threads - 1; }

  /// Whether a row ends in this tile, in the direction of the walk.
  SWEEP_INLINE bool ends_a_row(Divisor row) const {
    return left_over<u64>(first_item + (Reverse ? size - 1 : size), row) < size || is_last();
  }

  /// This thread's place in its warp's share, and that share's place in shared memory.
  SWEEP_INLINE static u32 slot() { return mirrored(lane_index(), 32); }
  SWEEP_INLINE static u32 shared_start() { return warp_index() * WarpBytes; }

  template <class Source>
  SWEEP_INLINE static void prefetch(Source source, u32 tiles_ahead, i64 length, i64 origin = 0) {
    const u32 ahead = blockIdx.x + tiles_ahead, tiles = tiles_for(length);
    if (!Source::is_packed || threadIdx.x != Threads - 32 || ahead + 1 >= tiles) return;
    prefetch_to_l2(source.at(origin + mirrored(ahead, tiles) * size, 0), size * sizeof(typename Source::Item));
  }

  /// For items that the warp is about to read.
  template <class Source>
  SWEEP_INLINE void prefetch_own(Source source) const {
    if (Source::is_packed && is_full && lane_index() == 0)
      prefetch_to_l2(source.at(warp_first, 0), 32 * Items * sizeof(typename Source::Item));
  }

  /// Calls `step(index, an item of each stream...)` for this thread's real items, in scan order.
  template <class Step, class... Streams>
  SWEEP_INLINE void walk(Step step, Streams&... streams) const {
#pragma unroll 1
    for (u32 turn = 0; turn < Items / BatchItems; ++turn) {
      const u32 first = mirrored(turn, Items / BatchItems) * BatchItems;
      const bool is_whole = is_full || (WholeRows && slot() * Items + first + BatchItems <= warp_count);
      if (is_whole && (is_quiet(streams, first) && ...)) {
#pragma unroll
        for (u32 i = 0; i < BatchItems / GroupItems; ++i)
          walk_group<GroupItems, true>(first + mirrored(i, BatchItems / GroupItems) * GroupItems, step, streams...);
      } else {
#pragma unroll 1
        for (u32 i = 0; i < BatchItems; ++i)
          if (const u32 item = first + mirrored(i, BatchItems); slot() * Items + item < warp_count)
            walk_group<1, false>(item, step, streams...);
      }
      (streams.end_batch(first), ...);
    }
  }

 private:
  template <class Stream>
  SWEEP_INLINE static bool is_quiet(const Stream& stream, u32 first) {
    if constexpr (MostlyQuiet<Stream>) return stream.is_quiet(first);
    else return true;
  }

  template <int Count, bool Quiet, class Stream>
  SWEEP_INLINE static auto begin_group(Stream& stream, u32 first) {
    if constexpr (Quiet && MostlyQuiet<Stream>) return decltype(stream.template begin_group<Count>(first)){};
    else return stream.template begin_group<Count>(first);
  }

  template <int Count, bool Quiet, class Step, class... Streams>
  SWEEP_INLINE void walk_group(u32 first, Step& step, Streams&... streams) const {
    [&](auto... groups) {
#pragma unroll
      for (u32 i = 0; i < Count; ++i) {
        const u32 item = mirrored(i, Count);
        step(warp_first + (slot() * Items + first + item), groups[item]...);
      }
      (streams.end_group(first, groups), ...);
    }(begin_group<Count, Quiet>(streams, first)...);
  }
};

}  // namespace sweep::device
