#pragma once

#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {

/// The number of items, as an `int64_t` of rank 0 that stays on the device. For a zip, that of its first part.
template <detail::Data X>
auto count(const X& x) {
  return detail::unpack(x, []<class Part>(const Part& part, const auto&...) {
    return Expression<std::int64_t, 0, Part::widest_input>(detail::count_node(part.node()));
  });
}

inline auto count() {
  return Stage([](const auto& x) { return count(x); });
}

}  // namespace sweep
