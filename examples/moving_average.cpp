// Smooths many sensors' readings, a batch at a time. The pipeline is in moving_average.hpp.
#include "moving_average.hpp"

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t batches = 10, batch_size = 50'000, size = batches * batch_size;
  constexpr float alpha = 0.1F;
  examples::Random random;
  auto values = random.uniform<float>(size, 0, 1);
  const auto missing = random.flags(size, 0.1);
  auto new_key = random.flags(size, 0.01);
  new_key[batch_size] = true;  // one batch must drop its carry
  std::vector<int> keys(size);
  for (int i = 0, key = 0; i < size; ++i) {
    keys[i] = key += new_key[i];
    if (missing[i]) values[i] = NAN;
  }

  std::vector<float> means;
  examples::Ending ending;
  for (std::int64_t first = 0; first < size; first += batch_size) {
    const auto batch = examples::moving_average(sw::from(keys).slice(first, batch_size),
                                                sw::from(values).slice(first, batch_size), alpha, ending);
    const auto [batch_means, sum, weight, key] = sw::to_array(batch).sync();
    ending = {sum, weight, key};
    std::ranges::copy(sw::to_vector(batch_means).sync(), std::back_inserter(means));
  }

  std::vector<double> wanted(size);
  double mean = 0, total_weight = 0;
  for (std::int64_t i = 0; i < size; ++i) {
    if (new_key[i]) mean = total_weight = 0;
    if (!missing[i]) {
      total_weight = (1 - alpha) * total_weight + 1;
      mean += (values[i] - mean) / total_weight;
    }
    wanted[i] = total_weight > 0 ? mean : NAN;
  }
  examples::require_same("means", means, wanted, 1e-5);
  std::cout << "smoothed " << size << " values of " << keys.back() - keys.front() + 1 << " keys in " << batches
            << " batches, as a loop does\n";
} catch (const std::exception& error) {
  return examples::failed("moving_average", error);
}
