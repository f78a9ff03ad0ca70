// Updates of one item that no other thread can come between.
#pragma once

#include "dsl/device/basics.cuh"

namespace sweep::device {

template <class T>
SWEEP_INLINE T atomic_add(T* place, T value) {
  if constexpr (is_same<T, i64>) return atomicAdd(reinterpret_cast<u64*>(place), static_cast<u64>(value));
  else return atomicAdd(place, value);
}

// clang-format off
template <int Bytes> struct AtomicWord { using type = u32; };
template <> struct AtomicWord<8> { using type = u64; };
// clang-format on

/// Any operator, by compare-and-swap. An item of 1 or 2 bytes goes with the rest of its word.
template <class T, class Join, class Word = typename AtomicWord<sizeof(T)>::type>
SWEEP_INLINE T atomic_update(T* place, const T& value, Join join) {
  union Bits {
    Word word;
    T item;
  };
  const u32 skipped = reinterpret_cast<u64>(place) % sizeof(Word);
  Word* const word = reinterpret_cast<Word*>(reinterpret_cast<char*>(place) - skipped);
  const Word mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T)) << 8 * skipped;
  for (Word seen = *static_cast<volatile Word*>(word);;) {
    const T before = Bits{seen >> 8 * skipped}.item;
    Bits after{0};
    after.item = join(before, value);
    const Word found = atomicCAS(word, seen, (seen & ~mask) | (after.word << 8 * skipped & mask));
    if (found == seen) return before;
    seen = found;
  }
}

}  // namespace sweep::device
