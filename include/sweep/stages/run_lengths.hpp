#pragma once

#include "sweep/stages/unique.hpp"

namespace sweep {

/// A zip of the last item of each run of equal items, and then of the run's length as an `int64_t`.
template <detail::Data X>
auto run_lengths(const X& x) {
  using namespace detail;
  const Expression<bool> tails = run_boundaries(x, End::last);
  return joined(sweep::filter(x, tails),
                typed<std::int64_t>(run_counts_node(run_boundaries(x, End::first).node(), tails.node())));
}

inline auto run_lengths() {
  return Stage([](const auto& x) { return run_lengths(x); });
}

}  // namespace sweep
