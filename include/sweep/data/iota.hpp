#pragma once

#include "sweep/constant.hpp"
#include "sweep/expression.hpp"

namespace sweep {

/// 0, 1, ..., count - 1. It takes no memory.
template <class Count>
  requires(std::integral<Count> || detail::AnyParameter<Count>)
Expression<std::int64_t, 1> iota(Count count) {
  return Expression<std::int64_t, 1>(detail::iota_node(static_cast<std::int64_t>(count)));
}

}  // namespace sweep
