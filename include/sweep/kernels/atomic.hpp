#pragma once

#include "sweep/detail/native_atomic.hpp"
#include "sweep/kernels/places.hpp"
#include "sweep/stages/scan.hpp"

namespace sweep {
namespace detail {

/// Traces an operator on two Ts as a function of its own, inside the kernel's.
template <class T, class Op>
ValueId embed_operator(const Op& op) {
  constexpr ScanMistake mistake = find_scan_mistake<Op, T, T, false>();
  report<mistake>();
  return Trace::current().embed([&](Code& code) {
    if constexpr (mistake == ScanMistake::no_mistake) trace_function<T, T, T>(code, literals_of<Op>, op);
  });
}

template <bool IsPlace, bool Fits>
void require_atomic() {
  static_assert(IsPlace, "sweep: atomic takes an item of a view or of shared memory; write sweep::atomic(op, v(i), x)");
  static_assert(!IsPlace || Fits,
                "sweep: an atomic item must be 1, 2, 4 or 8 bytes, and aligned to its size; add alignas to the struct");
}

}  // namespace detail

/// `place = op(place, x)` as one step, for any operator. Gives the value from before.
template <class Op, class AnyPlace, detail::Operand X>
auto atomic(const Op& op, const AnyPlace& place, const X& x) {
  using namespace detail;
  using T = ElementOf<AnyPlace>;
  constexpr bool is_place = requires { place.pointer(); };
  require_atomic<is_place, sizeof(T) <= 8 && alignof(T) == sizeof(T)>();
  if constexpr (is_place) {
    require_storable<!std::is_const_v<typename AnyPlace::place_type>, true>();
    constexpr Name native = native_atomic<Op, T>();
    const ValueId operand = packed<T>(x);
    if constexpr (native[0] != '\0')
      return unpacked<T>(record_whole<T>(Opcode::atomic, {place.pointer(), operand}, native));
    else
      return unpacked<T>(
          record_whole<T>(Opcode::atomic, {place.pointer(), operand, embed_operator<T>(op)}, {"atomic_update"}));
  } else {
    return x;
  }
}

}  // namespace sweep
