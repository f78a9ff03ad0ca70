#pragma once

#include "sweep/monoid.hpp"

namespace sweep::detail {

/// The instruction that the GPU has for an operator; empty where it takes a loop of compare-and-swap.
template <class Op, class T>
constexpr Name native_atomic() {
  if (!Scalar<T> || sizeof(T) < 4) return {};
  if (std::same_as<Op, Plus>) return {"atomic_add"};
  if (!Integer<T>) return {};
  if (std::same_as<Op, Extreme<false>>) return {"atomicMin"};
  if (std::same_as<Op, Extreme<true>>) return {"atomicMax"};
  if (std::same_as<Op, BitAnd>) return {"atomicAnd"};
  if (std::same_as<Op, BitOr>) return {"atomicOr"};
  if (std::same_as<Op, BitXor>) return {"atomicXor"};
  return {};
}

}  // namespace sweep::detail
