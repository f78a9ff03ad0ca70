// The 16-bit floating-point elements. Both convert to and from float, and round to nearest even.
#pragma once

#include "sweep/detail/portable.hpp"

namespace sweep {
namespace detail {

#ifdef SWEEP_DEVICE_CODE
SWEEP_INLINE unsigned bits_of_float(float value) { return __float_as_uint(value); }
SWEEP_INLINE float float_of_bits(unsigned bits) { return __uint_as_float(bits); }

SWEEP_INLINE unsigned short round_to_half(float value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

SWEEP_INLINE float widen_half(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
#else
inline unsigned bits_of_float(float value) { return __builtin_bit_cast(unsigned, value); }
inline float float_of_bits(unsigned bits) { return __builtin_bit_cast(float, bits); }
unsigned short round_to_half(float value);
float widen_half(unsigned short bits);
#endif

SWEEP_INLINE unsigned short round_to_bfloat16(float value) {
  const unsigned bits = bits_of_float(value);
  const unsigned rounded = bits + 0x7fffU + (bits >> 16 & 1U);
  const unsigned quiet_nan = bits | 0x400000U;
  return static_cast<unsigned short>((value == value ? rounded : quiet_nan) >> 16);
}

}  // namespace detail

/// IEEE 754 binary16, laid out like CUDA's `__half`.
struct half {
  unsigned short bits;

  half() = default;
  SWEEP_INLINE half(float value) : bits(detail::round_to_half(value)) {}
  SWEEP_INLINE operator float() const { return detail::widen_half(bits); }
};

/// The upper half of a float, laid out like CUDA's `__nv_bfloat16`.
struct bfloat16 {
  unsigned short bits;

  bfloat16() = default;
  SWEEP_INLINE bfloat16(float value) : bits(detail::round_to_bfloat16(value)) {}
  SWEEP_INLINE operator float() const { return detail::float_of_bits(static_cast<unsigned>(bits) << 16); }
};

}  // namespace sweep
