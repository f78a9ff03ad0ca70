#pragma once

#include "sweep/stages/options.hpp"

namespace sweep {

/// One number, struct or expression of rank 0 at every place of a shape. It takes no memory.
template <detail::Operand X, std::integral... Extents>
auto full(const X& value, Extents... extents) {
  using T = detail::ElementOf<X>;
  static_assert(detail::rank_of<X> == 0, "sweep: full repeats one value; an extent of 1 broadcasts without it");
  return Expression<T, sizeof...(Extents)>(
      detail::full_node(detail::as_expression<T>(value).node(), detail::Shape::of(extents...)));
}

}  // namespace sweep
