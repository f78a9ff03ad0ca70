// Counts random bytes, some more common than others. The kernel is in histogram.hpp.
#include "histogram.hpp"

#include <iostream>
#include <random>
#include <stdexcept>
#include <vector>

#include "needs_gpu.hpp"

namespace sw = sweep;
using examples::histogram;

constexpr auto contract = sw::contract_of<decltype(histogram)>;
static_assert(contract.rank == 1 && contract.block == sw::Extents{256});
static_assert(contract.shared_bytes == 256 * sizeof(std::uint32_t) && contract.shared_offsets[0] == 0);

int main() try {
  if (!examples::can_run("histogram", histogram)) return 0;

  std::mt19937 random;
  std::vector<std::uint8_t> text(10'000'013);
  for (std::uint8_t& byte : text) byte = static_cast<std::uint8_t>(random() % 300);
  std::vector<std::uint32_t> expected(examples::bin_count);
  for (const std::uint8_t byte : text) ++expected[byte];

  const auto bytes = sw::to_array(sw::from(text)).sync();
  const auto totals = sw::to_array(sw::from(std::vector<std::uint32_t>(examples::bin_count))).sync();
  const auto grid = examples::histogram_grid(sw::default_device().limits());
  sw::launch(histogram, grid, examples::chunks_of(bytes), examples::tail_of(bytes), totals).sync();

  if (sw::to_vector(totals).sync() != expected) throw std::runtime_error("the counts differ from a loop's");
  std::cout << "counted " << text.size() << " bytes, " << expected[0] << " of them zeros, as a loop does\n";
} catch (const std::exception& error) {
  std::cerr << "histogram: " << error.what() << '\n';
  return 1;
}
