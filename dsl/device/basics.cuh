// The vocabulary of every kernel: types, values as words, shared memory and the error word.
#pragma once

#include "sweep/detail/arithmetic.hpp"
#include "sweep/detail/axes.hpp"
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

extern __shared__ uint4 dynamic_shared_memory[];

template <class T>
SWEEP_INLINE T* shared_at(u32 offset) {
  return reinterpret_cast<T*>(reinterpret_cast<char*>(dynamic_shared_memory) + offset);
}

struct ErrorWord {
  Status* report;  // in the host's memory
  Status* status;  // in the GPU's; null unless a later pass has to know
};

/// The first fault of a run stands. The host's memory is slow to reach, so one lane of a warp goes there.
SWEEP_INLINE void raise(ErrorWord error, Fault fault, i64 left = 0, i64 right = 0) {
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  if (lane + 1 != __ffs(__activemask())) return;
  if (error.status && atomicExch(reinterpret_cast<u64*>(&error.status->fault), static_cast<u64>(fault)) != 0) return;
  if (*static_cast<volatile i64*>(&error.report->fault) != 0) return;
  if (atomicCAS(reinterpret_cast<u64*>(&error.report->fault), 0, static_cast<u64>(fault)) != 0) return;
  error.report->left = left;
  error.report->right = right;
}

SWEEP_INLINE bool check(ErrorWord error, Fault fault, i64 left, i64 right) {
  if (passes(fault, left, right)) return true;
  raise(error, fault, left, right);
  return false;
}

}  // namespace sweep::device
