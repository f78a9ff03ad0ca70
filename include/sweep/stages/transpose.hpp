#pragma once

#include "sweep/data/view.hpp"
#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

template <int Rank, int... Order>
constexpr std::array<int, Rank> order_of_axes() {
  constexpr bool permutes =
      sizeof...(Order) == Rank && (0 | ... | (Order >= 0 && Order < Rank ? 1 << Order % 16 : 0)) == (1 << Rank) - 1;
  static_assert(permutes || sizeof...(Order) == 0,
                "sweep: transpose takes each axis once, as in sweep::transpose<0, 2, 1>(x)");
  std::array<int, Rank> order{};
  if constexpr (permutes) order = {Order...};
  else
    for (int k = 0; k < Rank; ++k) order[k] = Rank - 1 - k;
  return order;
}

}  // namespace detail

/// Axis k of the result is axis `Order[k]` of x. Without an order, the axes are reversed.
///
/// An array or a view gives a view of the same memory.
template <int... Order, detail::Data X>
auto transpose(const X& x) {
  return detail::each_part(x, []<class Part>(const Part& part) {
    constexpr std::array order = detail::order_of_axes<Part::rank, Order...>();
    const detail::NodePtr node = detail::transpose_node(part.node(), order);
    if constexpr (requires { part.region(); })
      return View<std::remove_pointer_t<decltype(part.data())>, Part::rank>(node->region);
    else return Part(node);
  });
}

template <int... Order>
auto transpose() {
  return Stage([](const auto& x) { return transpose<Order...>(x); });
}

}  // namespace sweep
