#pragma once

#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {

/// The last item in row-major order, as an expression of rank 0 that stays on the device. An error if there is none.
template <detail::Data X>
auto last(const X& x) {
  return detail::each_part(x, []<class Part>(const Part& part) {
    return Expression<typename Part::value_type, 0, Part::widest_input>(
        detail::ends_node(part.node(), detail::all_axes, detail::End::last));
  });
}

inline auto last() {
  return Stage([](const auto& x) { return last(x); });
}

}  // namespace sweep
