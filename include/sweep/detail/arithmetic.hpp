// What each operation on items means. Both devices compile this text, so they agree where C++ leaves a result open.
// Except in `convert`, T is a 32- or 64-bit integer, float or double: narrower operands are promoted first.
#pragma once

#include "sweep/half.hpp"

#ifndef SWEEP_DEVICE_CODE
#include <cmath>
#endif

namespace sweep::detail::arithmetic {

#ifndef SWEEP_DEVICE_CODE
using std::fabs, std::signbit;
#endif

template <class T>
inline constexpr bool is_short_float = is_same<T, half> || is_same<T, bfloat16>;
template <class T>
inline constexpr bool is_float = is_same<T, float> || is_same<T, double>;
template <class T>
inline constexpr bool is_signed = T(-1) < T(0);
template <class T>
inline constexpr int bit_count = 8 * sizeof(T);
template <class T>
inline constexpr T largest = T(~0ULL >> (64 - bit_count<T> + is_signed<T>));

// A signed integer as its unsigned twin, whose arithmetic wraps.
template <class T>
SWEEP_INLINE auto wrapping(T x) {
  if constexpr (is_float<T>) return x;
  else if constexpr (sizeof(T) == 4) return static_cast<unsigned>(x);
  else return static_cast<unsigned long long>(x);
}

// Integers wrap. A float saturates at an integer's limits, and NaN gives 0.
template <class To, class From>
SWEEP_INLINE To convert(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_short_float<From>) {
    return convert<To>(static_cast<float>(x));
  } else if constexpr (is_short_float<To>) {
    return To(static_cast<float>(x));
  } else if constexpr (is_float<From> && !is_float<To> && !is_same<To, bool>) {
    constexpr To highest = largest<To>;
    constexpr To lowest = static_cast<To>(~highest);
    if (x >= static_cast<From>(highest)) return highest;
    if (x <= static_cast<From>(lowest)) return lowest;
    return x == x ? static_cast<To>(x) : To(0);
  } else {
    return static_cast<To>(x);
  }
}

// clang-format off
template <class T> SWEEP_INLINE T add(T a, T b) { return static_cast<T>(wrapping(a) + wrapping(b)); }
template <class T> SWEEP_INLINE T subtract(T a, T b) { return static_cast<T>(wrapping(a) - wrapping(b)); }
template <class T> SWEEP_INLINE T multiply(T a, T b) { return static_cast<T>(wrapping(a) * wrapping(b)); }
template <class T> SWEEP_INLINE T negate(T a) { return static_cast<T>(-wrapping(a)); }
template <class T> SWEEP_INLINE T and_bits(T a, T b) { return a & b; }
template <class T> SWEEP_INLINE T or_bits(T a, T b) { return a | b; }
template <class T> SWEEP_INLINE T xor_bits(T a, T b) { return a ^ b; }
template <class T> SWEEP_INLINE T flip_bits(T a) { return ~a; }
template <class T> SWEEP_INLINE bool equal(T a, T b) { return a == b; }
template <class T> SWEEP_INLINE bool not_equal(T a, T b) { return a != b; }
template <class T> SWEEP_INLINE bool less(T a, T b) { return a < b; }
template <class T> SWEEP_INLINE bool less_equal(T a, T b) { return a <= b; }
template <class T> SWEEP_INLINE bool greater(T a, T b) { return a > b; }
template <class T> SWEEP_INLINE bool greater_equal(T a, T b) { return a >= b; }
// clang-format on

// An integer division by zero gives 0 here; its caller marks the value as faulty.
template <class T>
SWEEP_INLINE T divide(T a, T b) {
  if constexpr (!is_float<T>) {
    if (b == 0) return 0;
    if (is_signed<T> && b == T(-1)) return negate(a);
  }
  return a / b;
}

template <class T>
SWEEP_INLINE T modulo(T a, T b) {
  return b == 0 || (is_signed<T> && b == T(-1)) ? 0 : a % b;
}

// A count that is negative, or the width or more, shifts every bit out.
template <class T, class Count>
SWEEP_INLINE T shift_left(T a, Count count) {
  return wrapping(count) < bit_count<T> ? static_cast<T>(wrapping(a) << count) : 0;
}

template <class T, class Count>
SWEEP_INLINE T shift_right(T a, Count count) {
  return wrapping(count) < bit_count<T> ? a >> count : a >> (bit_count<T> - 1) >> 1;
}

template <class T>
SWEEP_INLINE T absolute(T a) {
  if constexpr (is_float<T>) return fabs(a);
  else if constexpr (is_signed<T>) return a < 0 ? negate(a) : a;
  else return a;
}

// IEEE 754's minimum and maximum: NaN wins, and -0 is below +0.
template <bool Larger, class T>
SWEEP_INLINE T extreme(T a, T b) {
#if defined(SWEEP_DEVICE_CODE) && __CUDA_ARCH__ >= 800
  if constexpr (is_same<T, float>) {
    float result;
    if constexpr (Larger) asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    else asm("min.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
    return result;
  }
#endif
  if constexpr (is_float<T>) {
    if (__builtin_expect(!(a < b || a > b), false)) {
      if (a != b) return a + b;
      return static_cast<bool>(signbit(a)) == Larger ? b : a;
    }
  }
  if constexpr (Larger) return a > b ? a : b;
  else return a < b ? a : b;
}

// clang-format off
template <class T> SWEEP_INLINE T smaller(T a, T b) { return extreme<false>(a, b); }
template <class T> SWEEP_INLINE T larger(T a, T b) { return extreme<true>(a, b); }
// clang-format on

}  // namespace sweep::detail::arithmetic
