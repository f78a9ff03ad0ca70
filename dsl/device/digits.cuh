// A stable radix sort of structs by their first field: one launch counts every digit, and one more moves by each.
#pragma once

#include "dsl/device/line_carries.cuh"
#include "dsl/device/memory.cuh"

namespace sweep::device {

template <int Bits, class T>
SWEEP_INLINE u32 digit_of(const T& item, int digit) {
  return item.field0 >> Bits * digit & ((1u << Bits) - 1);
}

/// A block has a thread for each value of a digit.
template <int Items, int Bits, int Digits, class T>
SWEEP_INLINE void count_digits(const T* items, i64 length, u64* counts) {
  u32* const own = shared_at<u32>(0);
  for (int digit = 0; digit < Digits; ++digit) own[digit * digit_values + threadIdx.x] = 0;
  __syncthreads();
  const i64 first = i64(blockIdx.x) * (digit_values * Items), end = min(length, first + digit_values * Items);
#pragma unroll 8
  for (i64 index = first + threadIdx.x; index < end; index += digit_values) {
    const T item = items[index];
#pragma unroll
    for (int digit = 0; digit < Digits; ++digit) atomicAdd(&own[digit * digit_values + digit_of<Bits>(item, digit)], 1);
  }
  __syncthreads();
  for (u32 cell = threadIdx.x; cell < Digits * digit_values; cell += digit_values)
    if (own[cell] > 0) atomicAdd(&counts[cell], own[cell]);
}

/// The lanes whose item is real and has this lane's value.
template <int Bits>
SWEEP_INLINE u32 lanes_alike(u32 value, bool is_real) {
  u32 alike = __ballot_sync(all_lanes, is_real);
#pragma unroll
  for (u32 bit = 1; bit < 1u << Bits; bit *= 2) {
    const u32 set = __ballot_sync(all_lanes, value & bit);
    alike &= value & bit ? set : ~set;
  }
  return alike;
}

/// A tile orders its items in shared memory, so that those of one value leave together. `Place` holds any index.
template <int Items, int Bits, class Place, class T>
SWEEP_INLINE void order_by_digit(const T* items, T* ordered, i64 length, const u64* counts, int digit, u32 tiles_ahead,
                                 u64* scratch) {
  using Item = Group<T, 1>;
  constexpr u32 threads = digit_values, warps = threads / 32, size = threads * Items;
  const auto pieces_of = [](const T* item) { return [item](u32 offset) { return (char*)item + offset; }; };
  T* const staged = shared_at<T>(0);
  u32* const tallies = shared_at<u32>(size * sizeof(T));  // for each warp and value
  Place* const targets = reinterpret_cast<Place*>(tallies + warps * threads);
  u64* const room = reinterpret_cast<u64*>(targets + threads);

  if (const i64 ahead = i64(blockIdx.x + tiles_ahead) * size; threadIdx.x == 32 && ahead + size <= length)
    prefetch_to_l2(items + ahead, size * sizeof(T));
  for (u32 warp = 0; warp < warps; ++warp) tallies[warp * threads + threadIdx.x] = 0;
  const Ticket tile = take_ticket(scratch, room + 2 * warps);
  const i64 first = i64(tile.index) * size;
  if (first >= length) return;
  const u32 count = min(length - first, i64(size)), own = warp_index() * 32 * Items + lane_index();
  __syncthreads();

  // Rank each item among those of its value in the warp.
  Item held[Items];
  u32 ranks[Items];
#pragma unroll
  for (u32 i = 0; i < Items; ++i) held[i] = Item::read(pieces_of(items + first + min(own + 32 * i, count - 1)));
  u32* const tally = tallies + warp_index() * threads;
#pragma unroll
  for (u32 i = 0; i < Items; ++i) {
    const u32 value = digit_of<Bits>(held[i][0], digit), alike = lanes_alike<Bits>(value, own + 32 * i < count);
    ranks[i] = tally[value] + __popc(alike & ((1u << lane_index()) - 1));
    __syncwarp();
    if (alike >> lane_index() == 1) tally[value] = ranks[i] + 1;
    __syncwarp();
  }
  __syncthreads();

  // Find where each value starts: in this tile, and in the result.
  struct Counts {
    u64 in_all;
    u64 in_tile;
  };
  const auto add = [](auto a, auto b) { return a + b; };
  const u32 total = join_parts<warps, threads>(Cells<u32>{tallies}, threadIdx.x, 0u, add);
  const Link link{tile.index, u32((length + size - 1) / size), tile.epoch, scratch + ticket_words};
  const bool is_value = threadIdx.x < 1u << Bits;
  if (is_value) announce<threads>(threadIdx.x, Place(total), link);
  const Counts before = exclusive_block_scan<threads>(
                            Counts{counts[digit * threads + threadIdx.x], total}, Counts{},
                            [](Counts a, Counts b) { return Counts{a.in_all + b.in_all, a.in_tile + b.in_tile}; },
                            Cells<Counts>{reinterpret_cast<u32*>(room)})
                            .before;

  for (u32 warp = 0; warp < warps; ++warp) tallies[warp * threads + threadIdx.x] += before.in_tile;
  __syncthreads();
#pragma unroll
  for (u32 i = 0; i < Items; ++i)
    if (own + 32 * i < count) held[i].write(pieces_of(staged + tally[digit_of<Bits>(held[i][0], digit)] + ranks[i]));
  if (is_value)
    targets[threadIdx.x] =
        before.in_all - before.in_tile + look_back_along<threads>(threadIdx.x, Place(total), Place(0), add, link);
  __syncthreads();

#pragma unroll 4
  for (u32 i = threadIdx.x; i < count; i += threads) {
    Item item = Item::read(pieces_of(staged + i));
    item.write(pieces_of(ordered + Place(targets[digit_of<Bits>(item[0], digit)] + i)));
  }
}

}  // namespace sweep::device
