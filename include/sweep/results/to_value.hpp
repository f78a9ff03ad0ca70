#pragma once

#include "sweep/results/result.hpp"

namespace sweep {
namespace detail {

template <int Rank>
void require_one_value() {
  static_assert(Rank == 0,
                "sweep: to_value takes rank 0; write sweep::to_value(sweep::last(x)), or sweep::to_vector(x)");
}

template <class T, int Rank>
struct ValueSink {
  struct Slot {
    Region region;

    static bool is_on_host() { return true; }
    [[nodiscard]] T take(std::int64_t /*count*/) const { return *static_cast<const T*>(region.data); }
  };

  static Slot open(const Node& /*node*/, Context& /*context*/) {
    const auto value = std::make_shared<T>();
    return {Region::row_major(value.get(), Device::host(), Shape(), value)};
  }
};

}  // namespace detail

/// The one item of an expression of rank 0, on the host.
template <detail::Data X, detail::AnyTile... Named>
auto to_value(const X& x, Named... /*tile*/) {
  detail::unpack(x, []<class... Parts>(const Parts&...) { (detail::require_one_value<Parts::rank>(), ...); });
  return detail::fresh_result<detail::ValueSink, Named...>(x);
}

template <detail::AnyTile... Named>
auto to_value(Named... tile) {
  return Stage([tile...](const auto& x) { return to_value(x, tile...); });
}

}  // namespace sweep
