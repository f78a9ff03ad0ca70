// Samples a token from each of some rows that follow Zipf's law. The pipeline is in top_p.hpp.
#include "top_p.hpp"

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t rows = 32, tokens = 20'000;
  constexpr float p = 0.9F;
  examples::Random random;
  const auto draws = random.uniform<float>(rows, 0, 1);

  // Multiples of 2^-24 add up exactly in any order, so that no rounding moves the nucleus's edge.
  std::vector<float> probabilities;
  for (const double exponent : random.uniform<double>(rows, 1, 2)) {
    double total = 0;
    for (std::int64_t rank = 1; rank <= tokens; ++rank) total += std::pow(rank, -exponent);
    for (std::int64_t rank = 1; rank <= tokens; ++rank)
      probabilities.push_back(static_cast<float>(std::floor(0x1p24 * std::pow(rank, -exponent) / total) * 0x1p-24));
  }

  const auto [mask, samples] =
      sw::to_vector(examples::top_p(sw::from(probabilities, rows, tokens), sw::from(draws, rows, 1), p)).sync();

  std::vector<bool> wanted_mask(probabilities.size());
  std::vector<std::int64_t> wanted_samples(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    float mass = 0;
    for (std::int64_t item = row * tokens; mass < p; mass += probabilities[item++]) wanted_mask[item] = true;
    float passed = 0;
    while ((passed += probabilities[row * tokens + wanted_samples[row]]) <= draws[row] * mass) ++wanted_samples[row];
  }
  examples::require_same("mask", mask, wanted_mask);
  examples::require_same("samples", samples, wanted_samples);
  std::cout << "sampled " << rows << " rows of " << tokens << " tokens from nuclei of "
            << std::count(mask.begin(), mask.end(), true) / rows << " on average, as a loop does\n";
} catch (const std::exception& error) {
  return examples::failed("top_p", error);
}
