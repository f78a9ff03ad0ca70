// A bool for each of a thread's items, as bits in its registers. Logic, scans and counts then take 32 items at a time.
#pragma once

#include "dsl/device/streams.cuh"

namespace sweep::device {

/// A group's items.
struct Bits {
  u32 word;

  SWEEP_INLINE bool operator[](int i) const { return (word & 1u << i) != 0; }
};

/// Bit i is the thread's item i in memory. It is 0 unless that item is real.
template <class Tile>
struct Flags : OnlyRead {
  static constexpr u32 count = (Tile::items + 31) / 32;
  static constexpr bool are_few = count <= 4;

  u32 words[count]{};

  /// Calls `f(w)` for each word, in scan order.
  template <class F>
  SWEEP_INLINE static void for_each_word(F f) {
#pragma unroll(are_few ? count : 1)
    for (u32 w = 0; w < count; ++w) f(Tile::mirrored(w, count));
  }

  template <int Count>
  SWEEP_INLINE Bits begin_group(u32 first) const {
    u32 word = words[are_few ? 0 : first / 32];
    if constexpr (are_few) for_each_word([&](u32 w) { word = w == first / 32 ? words[w] : word; });
    return {word >> first % 32};
  }

  SWEEP_INLINE void add(u32 first, u32 bits) {
    if constexpr (are_few) for_each_word([&](u32 w) { words[w] |= w == first / 32 ? bits << first % 32 : 0; });
    else words[first / 32] |= bits << first % 32;
  }

  SWEEP_INLINE u32 total() const {
    u32 sum = 0;
    for_each_word([&](u32 w) { sum += __popc(words[w]); });
    return sum;
  }
};

struct FlagSetter {
  u32& bits;
  u32 bit;

  SWEEP_INLINE FlagSetter operator[](int i) const { return {bits, bit << i}; }

  // One instruction, where a select and an or would be two.
  SWEEP_INLINE void set(bool flag) const {
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p add.u32 %0, %0, %2; }" : "+r"(bits) : "r"(u32(flag)), "r"(bit));
  }
};

/// The flags that a walk sets.
template <class Tile>
struct FlagWriter {
  Flags<Tile> flags;
  u32 bits = 0;  // of this batch

  template <int Count>
  SWEEP_INLINE FlagSetter begin_group(u32 first) {
    return {bits, 1u << first % Tile::batch};
  }

  SWEEP_INLINE void end_group(u32, const FlagSetter&) const {}

  SWEEP_INLINE void end_batch(u32 first) {
    flags.add(first, bits);
    bits = 0;
  }
};

template <class Tile>
SWEEP_INLINE Flags<Tile> real_items(const Tile& tile) {
  Flags<Tile> real;
  const i32 items = min(i32(tile.warp_count - Tile::slot() * Tile::items), Tile::items);
  real.for_each_word([&](u32 w) { real.words[w] = __funnelshift_lc(~0u, 0, max(items - i32(32 * w), 0)); });
  return real;
}

template <class Tile>
SWEEP_INLINE Flags<Tile> flag_item(const Tile& tile, i64 index) {
  Flags<Tile> flags;
  const u64 item = index - tile.warp_first;
  if (item < tile.warp_count && u32(item) / Tile::items == Tile::slot()) flags.add(u32(item) % Tile::items, 1);
  return flags;
}

/// Any function of bools, on each bit of some words. The compiler folds the cases into a few logic instructions.
template <class F>
SWEEP_INLINE u32 on_bits(F f) {
  return f() ? ~0u : 0;
}

template <class F, class... Rest>
SWEEP_INLINE u32 on_bits(F f, u32 first, Rest... rest) {
  const auto given = [&](bool bit) { return on_bits([&](auto... others) { return f(bit, others...); }, rest...); };
  return (first & given(true)) | (~first & given(false));
}

template <class Tile, class F, class... Operands>
SWEEP_INLINE Flags<Tile> map_flags(Flags<Tile> real, F f, const Operands&... operands) {
  real.for_each_word([&](u32 w) { real.words[w] &= on_bits(f, operands.words[w]...); });
  return real;
}

template <class Tile>
struct ScannedFlags {
  Flags<Tile> flags;
  bool state;  // after the last item
};

/// Whatever `advance(state, items...)` is, a stretch of items turns a state into `flip ^ (keep & state)`.
template <bool Exclusive, class Tile, class Advance, class... Operands>
SWEEP_INLINE ScannedFlags<Tile> scan_flags(Flags<Tile> real, bool state, Advance advance, const Operands&... operands) {
  constexpr u32 first = Tile::reverse ? 1u << 31 : 1, last = Tile::reverse ? 1 : 1u << 31;
  const auto onwards = [](u32 bits, u32 distance) { return Tile::reverse ? bits >> distance : bits << distance; };
  real.for_each_word([&](u32 w) {
    u32 flip = real.words[w] & on_bits(advance, 0u, operands.words[w]...);
    u32 keep = ~real.words[w] | (flip ^ on_bits(advance, ~0u, operands.words[w]...));
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
      flip ^= keep & onwards(flip, distance);
      keep &= ~onwards(~keep, distance);
    }
    const u32 states = flip ^ (state ? keep : 0);
    real.words[w] &= Exclusive ? onwards(states, 1) | (state ? first : 0) : states;
    state = (states & last) != 0;
  });
  return {real, state};
}

}  // namespace sweep::device
