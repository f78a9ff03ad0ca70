// An exponentially weighted mean for each key, as pandas's `groupby(key).ewm(alpha, ignore_na=True).mean()`.
#pragma once

#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

/// Where a batch left off. It stays on the device.
struct Ending {
  sw::Expression<float, 0> sum = sw::full(0.F);
  sw::Expression<float, 0> weight = sw::full(0.F);
  sw::Expression<int, 0> key = sw::full(0);
};

/// A zip of one batch's means and the fields of its Ending. Each key's rows are together, and may span batches.
///
/// NaN marks a missing value, which leaves the mean as it was: NaN, until the key has had a value.
inline auto moving_average(const sw::Expression<int>& keys, const sw::Expression<float>& values, float alpha,
                           const Ending& before) {
  const auto missing = sw::isnan(values);
  const auto decay = sw::where(missing, 1, 1 - alpha);
  const auto decayed_sum = [&](const auto& terms, const auto& so_far) {
    return sw::recurrence(decay, sw::where(missing, 0, terms), sw::by_key(keys), sw::carry(so_far, before.key));
  };
  const auto sum = decayed_sum(values, before.sum);
  const auto weight = decayed_sum(1.F, before.weight);
  return sw::zip(sum / weight, sw::last(sum), sw::last(weight), sw::last(keys));
}

}  // namespace examples
