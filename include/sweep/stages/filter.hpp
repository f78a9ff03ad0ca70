#pragma once

#include "sweep/items/cast.hpp"
#include "sweep/stages/map.hpp"

namespace sweep {
namespace detail {

template <bool RankOne>
void require_selectable() {
  static_assert(RankOne, "sweep: a selection takes rank 1; flatten the items with sweep::reshape(x, -1)");
}

template <class X, class Keep>
auto mask_of(const X& x, const Keep& keep) {
  const auto given = [&] {
    if constexpr (Data<Keep>) return single(keep);
    else return map(x, keep);
  }();
  using T = typename decltype(given)::value_type;
  static_assert(Integer<T>,
                "sweep: a filter's mask or predicate must give bool or an integer; write a comparison, as in x > 0");
  if constexpr (Scalar<T>) return cast<bool>(given);
  else return ExpressionOver<bool, decltype(given)>();
}

}  // namespace detail

/// The items that a mask or a predicate keeps, in order. Filters by one mask can be combined in one pass.
template <detail::Data X, class Keep>
auto filter(const X& x, const Keep& mask_or_predicate) {
  const auto mask = detail::mask_of(x, mask_or_predicate);
  const detail::NodePtr& shared = mask.node();
  return detail::each_part(x, [&]<class Part>(const Part& part) {
    using Result = detail::ExpressionOver<typename Part::value_type, Part, decltype(mask)>;
    detail::require_selectable<Result::rank == 1>();
    return Result(detail::filter_node(part.node(), shared));
  });
}

template <class Keep>
auto filter(Keep mask_or_predicate) {
  return Stage([keep = std::move(mask_or_predicate)](const auto& x) { return filter(x, keep); });
}

}  // namespace sweep
