// Volume rendering, as in NeRF, along rays that have any number of samples.
#pragma once

#include <cstdint>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

template <class T>
struct Colour {
  T red, green, blue;
};

/// A zip of each sample's weight and each ray's colour. Ray k has the samples from `offsets[k]` up to `offsets[k + 1]`.
inline auto ray_weights(const sw::Expression<float>& densities, const sw::Expression<float>& steps,
                        const sw::Expression<Colour<float>>& colours, const sw::Expression<std::int64_t>& offsets) {
  const auto scale = [](auto w, auto c) { return Colour{w * c.red, w * c.green, w * c.blue}; };
  const auto add = [](auto l, auto r) { return Colour{l.red + r.red, l.green + r.green, l.blue + r.blue}; };
  const auto rays = sw::by_offsets(offsets);

  const auto passes = sw::exp(-densities * steps);
  const auto weights = sw::exclusive_scan(passes, sw::times, rays) * (1 - passes);
  return sw::zip(weights,
                 sw::zip(weights, colours) | sw::map(scale) | sw::reduce(sw::monoid(add, Colour<float>{}), rays));
}

}  // namespace examples
