#pragma once

#include "sweep/stages/stage.hpp"
#include "sweep/stages/zip.hpp"

namespace sweep {

/// The last item, as an expression of rank 0 that stays on the device. An error if there is none.
template <detail::Data X>
auto last(const X& x) {
  return detail::each_part(x, []<class Part>(const Part& part) {
    static_assert(Part::rank == 1, "sweep: last takes rank 1; view the items with one extent");
    return Expression<typename Part::value_type, 0, Part::widest_input>(detail::last_node(part.node()));
  });
}

inline auto last() {
  return Stage([](const auto& x) { return last(x); });
}

}  // namespace sweep
