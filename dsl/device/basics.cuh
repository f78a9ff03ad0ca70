// The vocabulary of every kernel: types, values as words, carries and shared memory.
#pragma once

#include "sweep/detail/arithmetic.hpp"
#include "sweep/detail/launch_numbers.hpp"
#include "sweep/detail/status.hpp"

namespace sweep::device {

using namespace detail;
using namespace detail::arithmetic;

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;

template <class T>
SWEEP_INLINE T with_bits(u16 bits) {
  T value;
  value.bits = bits;
  return value;
}

/// A value of any size as 32-bit words, which shuffles and atomics can move.
template <class T>
union Words {
  static constexpr int count = (sizeof(T) + 3) / 4;

  u32 word[count];
  T value;
};

template <class T>
SWEEP_INLINE Words<T> words_of(const T& value) {
  Words<T> words;
  words.word[Words<T>::count - 1] = 0;
  words.value = value;
  return words;
}

/// Values in registers.
template <class T, int Count>
struct Several {
  T of[Count];

  SWEEP_INLINE T& operator[](int i) { return of[i]; }

  SWEEP_INLINE static Several all(const T& value) {
    Several each;
#pragma unroll
    for (int i = 0; i < Count; ++i) each[i] = value;
    return each;
  }
};

/// The carry of an operator that has no identity. The operator never sees an absent value.
template <class T>
struct Maybe {
  T value;
  bool present;
};

template <auto Join, class Arguments, class T>
SWEEP_INLINE Maybe<T> join_present(const Arguments& arguments, const Maybe<T>& earlier, const Maybe<T>& later) {
  if (!earlier.present) return later;
  if (!later.present) return earlier;
  return {Join(arguments, earlier.value, later.value), true};
}

/// The carry of a scan that starts anew at some items. Nothing before the last of those has a part in `value`.
template <class T>
struct Segment {
  T value;
  bool restarted;
};

SWEEP_INLINE u32 mirrored_if(bool reverse, u32 index, u32 count) { return reverse ? count - 1 - index : index; }

/// `Index` is u32 for numbers below 2^31, or u64.
template <class Index>
SWEEP_INLINE Index quotient(Index n, Divisor by) {
  Index low;  // by at most 1
  if constexpr (sizeof(Index) == 4) low = __umulhi(n, by.reciprocal >> 32);
  else low = __umul64hi(n, by.reciprocal);
  return low + (n - low * Index(by.value) >= Index(by.value));
}

template <class Index>
SWEEP_INLINE Index left_over(Index n, Divisor by) {
  return n - quotient(n, by) * Index(by.value);
}

extern __shared__ uint4 dynamic_shared_memory[];

template <class T>
SWEEP_INLINE T* shared_at(u32 offset) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(dynamic_shared_memory) + offset);
}

}  // namespace sweep::device
