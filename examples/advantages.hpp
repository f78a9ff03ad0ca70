// Generalised advantage estimation: a recurrence that runs backwards in time, down each column.
#pragma once

#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

/// Each is (step, environment). `done` marks an episode's last step, and the one row of `final_values` is the critic's
/// estimate after the last step.
inline auto advantages(const sw::Expression<float, 2>& rewards, const sw::Expression<float, 2>& values,
                       const sw::Expression<bool, 2>& done, const sw::Expression<float, 2>& final_values, float gamma,
                       float lambda) {
  const auto discount = sw::where(done, 0, gamma);
  const auto surprise = rewards + discount * sw::shift(values, -1, final_values, sw::axis<0>) - values;
  return sw::recurrence(discount * lambda, surprise, sw::axis<0>, sw::reverse);
}

}  // namespace examples
