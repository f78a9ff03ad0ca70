// Runs a small Mamba layer's scan, and prints its plan. The pipeline is in selective_scan.hpp.
#include "selective_scan.hpp"

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t batch = 2, channels = 24, length = 500, states = 16;
  examples::Random random;
  const auto u = random.uniform<sw::bfloat16>(batch * channels * length, -1, 1);
  const auto dt = random.uniform<sw::bfloat16>(batch * channels * length, 0.001, 0.1);
  const auto a = random.uniform<sw::bfloat16>(channels * states, -16, -0.1);
  const auto b = random.uniform<sw::bfloat16>(batch * length * states, -1, 1);
  const auto c = random.uniform<sw::bfloat16>(batch * length * states, -1, 1);

  const auto y = examples::selective_scan(sw::from(u, batch, channels, length), sw::from(dt, batch, channels, length),
                                          sw::from(a, channels, states), sw::from(b, batch, length, states),
                                          sw::from(c, batch, length, states));

  std::vector<double> wanted(u.size());
  for (std::int64_t line = 0; line < batch * channels; ++line) {
    for (std::int64_t n = 0; n < states; ++n) {
      double h = 0;
      for (std::int64_t t = 0; t < length; ++t) {
        const std::int64_t item = line * length + t;
        const std::int64_t state = (line / channels * length + t) * states + n;
        const double step = dt[item];
        h = std::exp(step * a[line % channels * states + n]) * h + step * b[state] * u[item];
        wanted[item] += c[state] * h;
      }
    }
  }
  examples::require_same("y", sw::to_vector(y).sync(), wanted, 1e-4);
  std::cout << "scanned " << batch << " x " << channels << " x " << length << " x " << states
            << " states, as a loop does\n"
            << sw::explain(y);
} catch (const std::exception& error) {
  return examples::failed("selective_scan", error);
}
