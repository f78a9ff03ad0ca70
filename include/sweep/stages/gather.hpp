#pragma once

#include "sweep/items/at.hpp"
#include "sweep/stages/options.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

template <int Rank, int Axis, class Indices>
constexpr bool are_valid_indices() {
  constexpr bool integers = Integer<ElementOf<Indices>>;
  constexpr bool ranks = Axis < 0 || rank_of<Indices> == Rank || rank_of<Indices> == 0;
  static_assert(integers, "sweep: indices are integers; convert them with sweep::cast");
  require_equal_ranks<ranks || !integers>();
  return integers && ranks && Axis != no_axis;
}

/// `indices` are `int64_t`. Along each other axis an item stays in its place.
template <class T, int Rank, int Axis>
NodePtr gathered(const NodePtr& items, const NodePtr& indices) {
  if constexpr (Axis == all_axes) {
    return at(typed<T>(flattened(items)), typed<std::int64_t>(indices)).node();
  } else {
    require_indices_fit(items->shape, indices->shape, Axis);
    const Shape others = items->shape.with_extent(Axis, 1);
    const auto index_along = [&](int k) {
      Strides unit{};
      unit[k] = 1;
      return typed<std::int64_t>(k == Axis ? indices : strided_iota_node(others, unit));
    };
    return [&]<int... K>(std::integer_sequence<int, K...>) {
      return at(Expression<T, Rank>(items), index_along(K)...).node();
    }(std::make_integer_sequence<int, Rank>{});
  }
}

}  // namespace detail

/// The items at some indices along an axis: for the last of two, item (r, c) is `x(r, indices(r, c))`. The other axes
/// broadcast. With `axis<all>`, or an x of rank 1, the indices count row-major items and may have any rank.
template <detail::Data X, detail::Data Indices, auto K = -1>
auto gather(const X& x, const Indices& indices, Axis<K> /*along*/ = {}) {
  using namespace detail;
  const auto places = single(indices);
  using Places = decltype(places);
  return each_part(x, [&]<class Part>(const Part& part) {
    using T = typename Part::value_type;
    constexpr int along = resolve_axis<Part::rank, Axis<K>>();
    using Result = Expression<T, along == all_axes ? Places::rank : Part::rank, Places::widest_input>;
    if constexpr (are_valid_indices<Part::rank, along, Places>())
      return Result(gathered<T, Part::rank, along>(part.node(), cast<std::int64_t>(places).node()));
    else return Result();
  });
}

template <detail::Data Indices, auto K = -1>
auto gather(const Indices& indices, Axis<K> along = {}) {
  return Stage([indices, along](const auto& x) { return gather(x, indices, along); });
}

}  // namespace sweep
