#pragma once

#include "sweep/items/cast.hpp"
#include "sweep/stages/map.hpp"

namespace sweep {
namespace detail {

template <class X, class Keep>
auto mask_of(const X& x, const Keep& keep) {
  if constexpr (Data<Keep>) return single(keep);
  else return map(x, keep);
}

}  // namespace detail

/// The items that a mask or a predicate keeps, in order. Filters by one mask can be combined in one pass.
template <detail::Data X, class Keep>
auto filter(const X& x, const Keep& mask_or_predicate) {
  const auto given = detail::mask_of(x, mask_or_predicate);
  using Mask = decltype(given);
  static_assert(Integer<typename Mask::value_type>,
                "sweep: a filter's mask or predicate must give bool or an integer; write a comparison, as in x > 0");
  const detail::NodePtr mask =
      cast<std::conditional_t<Scalar<typename Mask::value_type>, bool, typename Mask::value_type>>(given).node();
  return detail::each_part(x, [&]<class Part>(const Part& part) {
    using Result = detail::ExpressionOver<typename Part::value_type, Part, Mask>;
    static_assert(Result::rank == 1, "sweep: filter takes rank 1; view the items with one extent");
    return Result(detail::filter_node(part.node(), mask));
  });
}

template <class Keep>
auto filter(Keep mask_or_predicate) {
  return Stage([keep = std::move(mask_or_predicate)](const auto& x) { return filter(x, keep); });
}

}  // namespace sweep
