// How a kernel finds a fault, and tells the host.
#pragma once

#include "dsl/device/basics.cuh"

namespace sweep::device {

/// Why a value is faulty, if it is.
struct Cause {
  bool holds = false;
  Fault fault = Fault::no_fault;
  i64 left = 0;
  i64 right = 0;

  SWEEP_INLINE explicit operator bool() const { return holds; }
};

SWEEP_INLINE Cause by_zero(bool is_zero) { return {is_zero, Fault::division_by_zero}; }

// Signed, like a body's own `i < v.size()`, so that the compiler drops a check that such a guard has made.
SWEEP_INLINE Cause outside(i64 index, i64 extent) {
  return {index < 0 || index >= extent, Fault::index_out_of_range, index, extent};
}

SWEEP_INLINE Cause operator&&(bool taken, const Cause& cause) {
  return {taken && cause.holds, cause.fault, cause.left, cause.right};
}

SWEEP_INLINE Cause operator||(const Cause& a, const Cause& b) {
  return {a.holds || b.holds, a.holds ? a.fault : b.fault, a.holds ? a.left : b.left, a.holds ? a.right : b.right};
}

struct ErrorWord {
  Status* report;  // in the host's memory
  Status* status;  // in the GPU's; null unless a later pass has to know
};

/// The first fault of a run stands. The host's memory is slow to reach, so one lane of a warp goes there.
SWEEP_INLINE void raise(ErrorWord error, const Cause& cause, i64 place = -1) {
  const u64 fault = static_cast<u64>(cause.fault);
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  if (lane + 1 != __ffs(__activemask())) return;
  if (error.status && atomicExch(reinterpret_cast<u64*>(&error.status->fault), fault) != 0) return;
  if (*static_cast<volatile i64*>(&error.report->fault) != 0) return;
  if (atomicCAS(reinterpret_cast<u64*>(&error.report->fault), 0, fault) != 0) return;
  error.report->left = cause.left;
  error.report->right = cause.right;
  error.report->place = place;
}

SWEEP_INLINE bool check(ErrorWord error, Fault fault, i64 left, i64 right) {
  if (passes(fault, left, right)) return true;
  raise(error, {true, fault, left, right});
  return false;
}

/// The first fault among a thread's items.
struct FirstFault {
  Cause cause;
  i64 place = 0;

  SWEEP_INLINE void note(const Cause& other, i64 index) {
    if (__builtin_expect(other.holds && !cause.holds, false)) {
      asm volatile("");  // keeps the branch, so that the cause's numbers are worked out only inside it
      cause = other;
      place = index;
    }
  }

  SWEEP_INLINE void raise_if_found(ErrorWord error) const {
    if (cause) raise(error, cause, place);
  }
};

}  // namespace sweep::device
