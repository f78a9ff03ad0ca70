// Items in global memory, and the instructions that move their bytes.
#pragma once

#include "dsl/device/collectives.cuh"

namespace sweep::device {

/// The widest access, up to 16 bytes, that divides `Bytes`.
template <u32 Bytes>
constexpr u32 widest_access = Bytes % 16 == 0 ? 16 : Bytes & (0 - Bytes);

// clang-format off
template <u32 Bytes> struct PieceOf;
template <> struct PieceOf<1> { using type = u8; };
template <> struct PieceOf<2> { using type = u16; };
template <> struct PieceOf<4> { using type = u32; };
template <> struct PieceOf<8> { using type = uint2; };
template <> struct PieceOf<16> { using type = uint4; };
template <u32 Bytes> using Piece = typename PieceOf<Bytes>::type;
// clang-format on

template <u32 Bytes>
SWEEP_INLINE void copy_piece(void* to, const void* from) {
  *static_cast<Piece<Bytes>*>(to) = *static_cast<const Piece<Bytes>*>(from);
}

/// A store to global memory under a predicate. An `if` would become a branch around its address and its load.
template <class Value>
SWEEP_INLINE void store_if(bool wanted, void* to, const Value& value) {
#define SWEEP_STORE_IF(instruction, ...)                                                                            \
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p st.global." instruction "; }" ::"r"(u32(wanted)), "l"(to), \
               __VA_ARGS__)
  if constexpr (sizeof(Value) == 1) SWEEP_STORE_IF("u8 [%1], %2", "r"(u32(value)));
  else if constexpr (sizeof(Value) == 2) SWEEP_STORE_IF("u16 [%1], %2", "h"(value));
  else if constexpr (sizeof(Value) == 4) SWEEP_STORE_IF("u32 [%1], %2", "r"(value));
  else if constexpr (sizeof(Value) == 8) SWEEP_STORE_IF("v2.u32 [%1], {%2, %3}", "r"(value.x), "r"(value.y));
  else SWEEP_STORE_IF("v4.u32 [%1], {%2, %3, %4, %5}", "r"(value.x), "r"(value.y), "r"(value.z), "r"(value.w));
#undef SWEEP_STORE_IF
}

/// From global to shared memory. The bytes are there after `wait_for_loads`.
template <u32 Bytes>
SWEEP_INLINE void start_load(void* to, const void* from) {
#if __CUDA_ARCH__ >= 800
  const u32 address = __cvta_generic_to_shared(to);
  if constexpr (Bytes == 16)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
  else if constexpr (Bytes >= 4)
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(Bytes) : "memory");
  else
#endif
    copy_piece<Bytes>(to, from);
}

/// Waits for the loads of this warp.
SWEEP_INLINE void wait_for_loads() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncwarp();
}

/// A hint, which older GPUs go without.
SWEEP_INLINE void prefetch_to_l2(const void* first, u32 bytes) {
#if __CUDA_ARCH__ >= 900
  const u64 start = (reinterpret_cast<u64>(first) + 15) / 16 * 16;
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(start), "r"(bytes - 16) : "memory");
#endif
}

/// `Access` is the widest piece that a warp's share can be moved in.
template <class T, u32 Access, bool Strided>
struct Global {
  using Item = T;
  static constexpr u32 access = Access;
  static constexpr u32 item_access = widest_access<alignof(T)>;
  static constexpr bool is_strided = Strided;

  char* data;
  i64 stride;

  /// The byte `offset` bytes into the items from `first`, as if they were packed.
  SWEEP_INLINE char* at(i64 first, u32 offset) const {
    constexpr i64 width = sizeof(T);
    if constexpr (Strided) return data + (first + offset / u32(width)) * stride * width + offset % u32(width);
    else return data + first * width + offset;
  }
};

template <class T>
SWEEP_INLINE Global<T, 16, false> aligned(const T* data) {
  return {reinterpret_cast<char*>(const_cast<T*>(data)), 1};
}

template <class T>
SWEEP_INLINE Global<T, widest_access<alignof(T)>, false> contiguous(const T* data) {
  return {aligned(data).data, 1};
}

template <class T>
SWEEP_INLINE Global<T, widest_access<alignof(T)>, true> strided(const T* data, i64 stride) {
  return {aligned(data).data, stride};
}

}  // namespace sweep::device
