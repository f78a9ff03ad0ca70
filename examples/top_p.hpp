// Nucleus sampling: the likeliest tokens whose probabilities reach p, and a draw from among them.
#pragma once

#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

/// A zip of the nucleus's mask and each row's sampled column. Each row of `probabilities` is sorted, largest first;
/// `draws` has one column, uniform in [0, 1); p is above 0.
inline auto top_p(const sw::Expression<float, 2>& probabilities, const sw::Expression<float, 2>& draws, float p) {
  const auto before = sw::exclusive_scan(probabilities, sw::plus);
  const auto in_nucleus = before < p;
  const auto mass = sw::reduce(sw::where(in_nucleus, probabilities, 0), sw::plus);
  const auto sample = sw::reduce(in_nucleus && before <= draws * mass, sw::plus) - 1;
  return sw::zip(in_nucleus, sample);
}

}  // namespace examples
