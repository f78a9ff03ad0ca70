// Renders rays through random fog; some have no samples. The pipeline is in ray_weights.hpp.
#include "ray_weights.hpp"

#include <numeric>

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t rays = 10'000;
  examples::Random random;
  const auto lengths = random.uniform<int>(rays, 0, 128);
  const std::int64_t samples = std::reduce(lengths.begin(), lengths.end());
  const auto densities = random.uniform<float>(samples, 0, 10);
  const auto steps = random.uniform<float>(samples, 0, 0.02);
  const auto red = random.uniform<float>(samples, 0, 1);
  const auto green = random.uniform<float>(samples, 0, 1);
  const auto blue = random.uniform<float>(samples, 0, 1);

  const auto colours = sw::make<examples::Colour>(sw::from(red), sw::from(green), sw::from(blue));
  const auto offsets = sw::offsets(sw::from(lengths));
  const auto [weights, pixels] =
      sw::to_vector(examples::ray_weights(sw::from(densities), sw::from(steps), colours, offsets)).sync();

  std::vector<double> wanted_weights(samples);
  std::vector<double> wanted_channels(3 * rays);
  for (std::int64_t ray = 0, sample = 0; ray < rays; ++ray) {
    double light = 1;
    for (int i = 0; i < lengths[ray]; ++i, ++sample) {
      const double weight = wanted_weights[sample] = -light * std::expm1(-densities[sample] * steps[sample]);
      light -= weight;
      wanted_channels[3 * ray] += weight * red[sample];
      wanted_channels[3 * ray + 1] += weight * green[sample];
      wanted_channels[3 * ray + 2] += weight * blue[sample];
    }
  }
  std::vector<float> channels;
  for (const auto& pixel : pixels) channels.insert(channels.end(), {pixel.red, pixel.green, pixel.blue});
  examples::require_same("weights", weights, wanted_weights, 1e-6);
  examples::require_same("channels", channels, wanted_channels, 1e-4);
  std::cout << "rendered " << rays << " rays of " << samples << " samples in all, as a loop does\n";
} catch (const std::exception& error) {
  return examples::failed("ray_weights", error);
}
