#pragma once

#include "sweep/stages/filter.hpp"
#include "sweep/stages/segments.hpp"

namespace sweep {
namespace detail {

/// Which items are at that end of a run of equal ones.
template <class X>
Expression<bool> run_boundaries(const X& x, End end) {
  const auto runs = sweep::by_key(x);
  require_selectable<!decltype(runs)::template fits<0>>();
  return runs.boundaries(frame_of(runs.operands()), all_axes, end);
}

}  // namespace detail

/// The first of each run of equal items. The parts of a zip are compared together.
template <detail::Data X>
auto unique(const X& x) {
  return sweep::filter(x, detail::run_boundaries(x, detail::End::first));
}

inline auto unique() {
  return Stage([](const auto& x) { return unique(x); });
}

}  // namespace sweep
