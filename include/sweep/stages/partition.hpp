#pragma once

#include "sweep/items/operators.hpp"
#include "sweep/stages/filter.hpp"

namespace sweep {

/// A zip of the items that a mask or a predicate keeps, and then of the others, each in order.
template <detail::Data X, class Keep>
auto partition(const X& x, const Keep& mask_or_predicate) {
  const auto mask = detail::mask_of(x, mask_or_predicate);
  return detail::joined(sweep::filter(x, mask), sweep::filter(x, !mask));
}

template <class Keep>
auto partition(Keep mask_or_predicate) {
  return Stage([keep = std::move(mask_or_predicate)](const auto& x) { return partition(x, keep); });
}

}  // namespace sweep
