// Carries along many lines at once: the columns of a matrix, its rows, or the values of a digit.
//
// A chain is the tiles that a line crosses. Eight tiles make a run, and eight runs a span. For each line a tile
// publishes one value: its own total, its run's if it ends a run, or all so far if it ends a span. So joins have a
// fixed order, and only spans wait for each other in turn.
#pragma once

#include "dsl/device/look_back.cuh"

namespace sweep::device {

constexpr u32 chain_radix = 8;

/// A tile's place in its chain.
struct Link {
  u32 index;
  u32 count;
  u32 epoch;
  u64* slots;  // the chain's: for each tile, one for each line
};

/// Joins fewer than nine published values, `Step` words apart. It asks for as many at once as it has registers for.
template <int Lines, u32 Step, class T, class Join>
SWEEP_INLINE T await_run(u64* first, u32 count, u32 epoch, const T& neutral, Join join) {
  constexpr u32 at_once = sizeof(T) <= 8 ? chain_radix : sizeof(T) <= 16 ? 4 : sizeof(T) <= 40 ? 2 : 1;
  T total = neutral;
#pragma unroll 1
  for (u32 done = 0; done < count; done += at_once, first += at_once * Step) {
    asm("" : "+l"(first));  // so that each address is this one and a constant
    T values[at_once];
    for (;; __nanosleep(100)) {
      bool ready = true;
#pragma unroll
      for (u32 i = 0; i < at_once; ++i)
        if (done + i < count) ready &= peek(Slot<Lines>{first + i * Step}, epoch, values[i]);
      if (ready) break;
    }
#pragma unroll
    for (u32 i = 0; i < at_once; ++i)
      if (done + i < count) total = join(total, values[i]);
    if constexpr (at_once == chain_radix) break;
  }
  return total;
}

template <int Lines, class T>
SWEEP_INLINE u64* slot_of(u32 line, Link tile) {
  return tile.slots + u64(tile.index) * (Lines * Words<T>::count) + line;
}

/// The part of a tile's duty that needs no waiting.
template <int Lines, class T>
SWEEP_INLINE void announce(u32 line, const T& total, Link tile) {
  if (tile.index + 1 < tile.count && (tile.index + 1) % chain_radix != 0)
    publish(Slot<Lines>{slot_of<Lines, T>(line, tile)}, total, tile.epoch);
}

/// After `announce`: the join of one line's totals in the earlier tiles.
template <int Lines, class T, class Join>
SWEEP_INLINE T look_back_along(u32 line, const T& total, const T& neutral, Join join, Link tile) {
  constexpr u32 step = Lines * Words<T>::count, span = chain_radix * chain_radix;
  u64* const slot = slot_of<Lines, T>(line, tile);
  // Spans wait for each other in turn. So the last one is asked for last, if the others take long or may make it
  // needless.
  constexpr bool restarts = requires { has_restarted(total); }, span_apart = restarts || sizeof(T) > 16;
  const bool has_span = tile.index >= span;
  const u32 place = tile.index % chain_radix, runs = tile.index / chain_radix % chain_radix + (has_span && !span_apart);
  const bool has_next = tile.index + 1 < tile.count, ends_run = place == chain_radix - 1;
  const bool ends_span = (tile.index + 1) % span == 0;
  const auto needs_more = [](const T& value) {
    if constexpr (restarts) return !has_restarted(value);
    else return true;
  };

  T before = await_run<Lines, step>(slot - u64(place) * step, place, tile.epoch, neutral, join);
  if (has_next && ends_run && !ends_span) publish(Slot<Lines>{slot}, join(before, total), tile.epoch);
  u64* const oldest = slot - i64(i32(place + 1 + (runs - 1) * chain_radix)) * step;
  if (needs_more(before))
    before = join(await_run<Lines, chain_radix * step>(oldest, runs, tile.epoch, neutral, join), before);
  if (span_apart && has_span && needs_more(before))
    before = join(await<T>(Slot<Lines>{oldest - chain_radix * step}, tile.epoch), before);
  if (has_next && ends_span) publish(Slot<Lines>{slot}, join(before, total), tile.epoch);
  return before;
}

/// Cell (part, line) holds the total of that part of a line, and is left with the join of the earlier parts. Gives the
/// line's total.
template <int Parts, int Lines, class T, class Join>
SWEEP_INLINE T join_parts(Cells<T> cells, u32 line, const T& neutral, Join join) {
  T total = neutral;
#pragma unroll(sizeof(T) <= 16 ? 8 : 1)
  for (u32 part = 0; part < Parts; ++part) {
    const T own = cells.get(part * Lines + line);
    cells.set(part * Lines + line, total);
    total = join(total, own);
  }
  return total;
}

/// Does that for the first `lines` lines, and leaves the join of the earlier tiles in one more row of cells.
template <int Threads, int Parts, int Lines, class T, class Join>
SWEEP_INLINE void find_carries(Cells<T> cells, u32 lines, const T& neutral, Join join, Link tile) {
  __syncthreads();
#pragma unroll 1
  for (u32 line = threadIdx.x; line < lines; line += Threads) {
    const T total = join_parts<Parts, Lines>(cells, line, neutral, join);
    announce<Lines>(line, total, tile);
    cells.set(Parts * Lines + line, look_back_along<Lines>(line, total, neutral, join, tile));
  }
  __syncthreads();
}

}  // namespace sweep::device
