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

template <class T, u32 Bytes>
union InPieces {
  static constexpr u32 count = sizeof(T) / Bytes;

  T value;
  Piece<Bytes> piece[count];
};

template <u32 Bytes>
SWEEP_INLINE void copy_piece(void* to, const void* from) {
  *static_cast<Piece<Bytes>*>(to) = *static_cast<const Piece<Bytes>*>(from);
}

/// A scalar that no thread writes during the launch. Such loads may pass earlier stores.
template <class T>
SWEEP_INLINE T read_only(const T& item) {
  InPieces<T, sizeof(T)> read;
  read.piece[0] = __ldg(reinterpret_cast<const Piece<sizeof(T)>*>(&item));
  return read.value;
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

/// From an item's index to its place, in items. A spacing is Packed, a stride, a Spread, or one of those Shifted.
struct Packed {};

template <int Rank, class Index>
struct Spread {
  AxisStep axes[Rank];

  SWEEP_INLINE Divisor last_extent() const { return axes[Rank - 1].extent; }
};

/// Item i is number `i + shift` of `count`, or the nearest.
template <class Spacing>
struct Shifted {
  Spacing spacing;
  i64 shift;
  i64 count;
};

SWEEP_INLINE i64 offset_of(Packed, i64 index) { return index; }
SWEEP_INLINE i64 offset_of(i64 stride, i64 index) { return index * stride; }

template <int Rank, class Index>
SWEEP_INLINE i64 offset_of(const Spread<Rank, Index>& spread, i64 index) {
  Index rest = index;
  i64 offset = 0;
#pragma unroll
  for (int axis = Rank - 1; axis > 0; --axis) {
    const Index outer = quotient(rest, spread.axes[axis].extent);
    offset += (rest - outer * Index(spread.axes[axis].extent.value)) * spread.axes[axis].stride;
    rest = outer;
  }
  return offset + rest * spread.axes[0].stride;
}

template <class Spacing>
SWEEP_INLINE i64 offset_of(const Shifted<Spacing>& shifted, i64 index) {
  return offset_of(shifted.spacing, max(0ll, min(index + shifted.shift, shifted.count - 1)));
}

template <class Spacing>
SWEEP_INLINE Shifted<Spacing> shifted(const Spacing& spacing, i64 shift, i64 count) {
  return {spacing, shift, count};
}

template <class Spacing>
constexpr bool is_cheap_spacing =
    is_same<Spacing, Packed> || is_same<Spacing, i64> || is_same<Spacing, Shifted<Packed>>;

/// `Access` is the widest piece that a warp's share can be moved in.
template <class T, u32 Access, class Spacing>
struct Global {
  using Item = T;
  static constexpr u32 access = Access;
  static constexpr u32 item_access = widest_access<alignof(T)>;
  static constexpr bool is_packed = is_same<Spacing, Packed>;
  static constexpr bool is_cheap = is_cheap_spacing<Spacing>;  // to address

  char* data;
  Spacing spacing;

  SWEEP_INLINE Global(const T* items, const Spacing& between)
      : data(reinterpret_cast<char*>(const_cast<T*>(items))), spacing(between) {}

  /// The byte `offset` bytes into the items from `first`, as if they were packed.
  SWEEP_INLINE char* at(i64 first, u32 offset) const {
    constexpr i64 width = sizeof(T);
    if constexpr (is_packed) return data + first * width + offset;
    else return data + offset_of(spacing, first + offset / u32(width)) * width + offset % u32(width);
  }

  SWEEP_INLINE T& operator[](i64 index) const { return *reinterpret_cast<T*>(at(index, 0)); }
};

template <class T, class Spacing = Packed>
SWEEP_INLINE Global<T, 16, Spacing> aligned(const T* data, const Spacing& spacing = {}) {
  return {data, spacing};
}

template <class T, class Spacing = Packed>
SWEEP_INLINE Global<T, widest_access<alignof(T)>, Spacing> item_by_item(const T* data, const Spacing& spacing = {}) {
  return {data, spacing};
}

/// Memory from one of its items on.
template <class Memory>
struct Onwards {
  Memory memory;
  i64 first;
  char* start;

  SWEEP_INLINE Onwards(Memory whole, i64 item) : memory(whole), first(item), start(whole.at(item, 0)) {
    asm("" : "+l"(start));  // or the compiler adds up each address from its parts
    __builtin_assume(__isGlobal(start));
  }

  SWEEP_INLINE char* at(u32 item, u32 byte) const {
    return Memory::is_packed ? start + u64(item) * sizeof(typename Memory::Item) + byte : memory.at(first + item, byte);
  }
};

/// A few consecutive items in registers.
template <class T, int Count>
union Group {
  static constexpr u32 access = widest_access<Count * sizeof(T)>;
  static constexpr int pieces = Count * sizeof(T) / access;

  Piece<access> piece[pieces];
  T item[Count];

  SWEEP_INLINE T& operator[](int i) { return item[i]; }

  /// `address(offset)` gives the place of a piece.
  template <class Address>
  SWEEP_INLINE static Group read(Address address) {
    Group group;
#pragma unroll
    for (int i = 0; i < pieces; ++i) copy_piece<access>(&group.piece[i], address(i * access));
    return group;
  }

  template <class Address>
  SWEEP_INLINE void write(Address address) const {
#pragma unroll
    for (int i = 0; i < pieces; ++i) copy_piece<access>(address(i * access), &piece[i]);
  }
};

}  // namespace sweep::device
