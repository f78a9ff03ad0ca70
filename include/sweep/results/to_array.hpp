#pragma once

#include "sweep/data/array.hpp"
#include "sweep/results/result.hpp"

namespace sweep {
namespace detail {

template <class T, int Rank>
struct ArraySink {
  struct Slot {
    Region region;

    static bool is_on_host() { return false; }

    [[nodiscard]] Array<T, Rank> take([[maybe_unused]] std::int64_t count) const {
      if constexpr (Rank == 1) return Array<T, Rank>(region.sliced(0, count, sizeof(T)));
      else return Array<T, Rank>(region);
    }
  };

  static Slot open(const Node& node, Context& context) { return {allocate_region(context, node.shape, sizeof(T))}; }
};

}  // namespace detail

/// The items as a new array on the device that computes them. After a filter it keeps room for every input item.
template <detail::Data X, detail::AnyTile... Named>
auto to_array(const X& x, Named... /*tile*/) {
  using detail::fresh_result;
  return fresh_result<detail::ArraySink, Named...>(x);
}

template <detail::AnyTile... Named>
auto to_array(Named... tile) {
  return Stage([tile...](const auto& x) { return to_array(x, tile...); });
}

}  // namespace sweep
