// Estimates the advantages of one rollout. The pipeline is in advantages.hpp.
#include "advantages.hpp"

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t steps = 24, environments = 4096;
  constexpr float gamma = 0.99F, lambda = 0.95F;
  examples::Random random;
  const auto rewards = random.uniform<float>(steps * environments, -1, 1);
  const auto values = random.uniform<float>((steps + 1) * environments, -1, 1);
  const auto done = random.flags(steps * environments, 0.05);

  const auto critic = sw::from(values, steps + 1, environments);
  const auto result = examples::advantages(sw::from(rewards, steps, environments), critic.slice(0, steps),
                                           sw::from(done, steps, environments), critic.slice(steps, 1), gamma, lambda);

  // By the definition: the discounted sum of the surprises from here to the episode's end.
  std::vector<double> wanted(rewards.size());
  for (std::int64_t item = 0; item < steps * environments; ++item) {
    double weight = 1;
    for (std::int64_t later = item; later < steps * environments; later += environments) {
      wanted[item] += weight * (rewards[later] - values[later]);
      if (done[later]) break;
      wanted[item] += weight * gamma * values[later + environments];
      weight *= gamma * lambda;
    }
  }
  examples::require_same("advantages", sw::to_vector(result).sync(), wanted, 1e-4);
  std::cout << "estimated " << steps << " x " << environments << " advantages, as a loop does\n";
} catch (const std::exception& error) {
  return examples::failed("advantages", error);
}
