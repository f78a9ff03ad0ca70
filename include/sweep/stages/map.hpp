#pragma once

#include "sweep/detail/elementwise.hpp"
#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {
namespace detail {

template <class F, class... Ts>
concept Traceable =
    std::invocable<const F&, const Lifted<Ts, Traced>&...> && std::invocable<const F&, const Lifted<Ts, Direct>&...>;

template <bool IsTraceable>
constexpr void require_traceable() {
  static_assert(IsTraceable,
                "sweep: this function cannot be traced; write a lambda that is not mutable, with one `auto` parameter "
                "for each value: [](auto x) { ... }");
}

}  // namespace detail

/// `f` of each item. A zip gives `f` one argument for each part.
template <detail::Data X, class F>
auto map(const X& x, F f) {
  return detail::unpack(x, [&]<class... Parts>(const Parts&... parts) {
    constexpr bool traceable = detail::Traceable<F, typename Parts::value_type...>;
    detail::require_traceable<traceable>();
    if constexpr (traceable) return detail::map_expressions(std::move(f), parts...);
    else return detail::ExpressionOver<int, Parts...>();
  });
}

template <class F>
auto map(F f) {
  return Stage([f = std::move(f)](const auto& x) { return map(x, f); });
}

}  // namespace sweep
