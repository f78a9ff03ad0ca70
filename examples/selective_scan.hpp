// Mamba's selective scan. It is one pass, so the states never reach memory.
#pragma once

#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

template <int Rank>
using Tensor = sw::Expression<sw::bfloat16, Rank>;

/// `h = exp(dt * a) * h + dt * b * u` along the length, and y is the sum of `c * h` over the states.
///
/// u, dt and y are (batch, channel, length); a is (channel, state); b and c are (batch, length, state).
inline auto selective_scan(const Tensor<3>& u, const Tensor<3>& dt, const Tensor<2>& a, const Tensor<3>& b,
                           const Tensor<3>& c) {
  const auto batch = u.extent(0), channels = u.extent(1), length = u.extent(2), states = a.extent(1);
  const auto by_channel = sw::reshape(batch, channels, length, 1) | sw::cast<float>();
  const auto by_state = sw::reshape(batch, 1, length, states) | sw::cast<float>();
  const auto rate = sw::reshape(a, 1, channels, 1, states) | sw::cast<float>();
  const auto step = dt | by_channel;

  const auto h = sw::recurrence(sw::exp(step * rate), step * (u | by_channel) * (b | by_state), sw::axis<2>);
  return sw::reduce((c | by_state) * h, sw::plus) | sw::reshape(batch, channels, length);
}

}  // namespace examples
