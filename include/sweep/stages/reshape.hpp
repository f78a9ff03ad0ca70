#pragma once

#include "sweep/data/array.hpp"
#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {

/// The same items, in row-major order, under other extents. One extent may be -1, which stands for the rest.
///
/// An Array gives an Array of the same memory.
template <detail::Data X, std::integral... Extents>
auto reshape(const X& x, Extents... extents) {
  constexpr int rank = sizeof...(Extents);
  detail::require_rank<rank>();
  const std::array<std::int64_t, rank> wanted{static_cast<std::int64_t>(extents)...};
  return detail::each_part(x, [&]<class Part>(const Part& part) {
    using T = typename Part::value_type;
    const detail::NodePtr& node = part.node();
    const detail::NodePtr reshaped = detail::reshape_node(node, node->known_shape().reshaped(wanted));
    if constexpr (std::same_as<Part, Array<T, Part::rank>>) return Array<T, rank>(reshaped->region);
    else return Expression<T, rank, Part::widest_input>(reshaped);
  });
}

template <std::integral... Extents>
auto reshape(Extents... extents) {
  return Stage([extents...](const auto& x) { return reshape(x, extents...); });
}

}  // namespace sweep
