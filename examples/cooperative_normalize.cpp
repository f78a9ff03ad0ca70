// Scales a vector to length 1 in one launch: all the blocks meet at a barrier between the sum and the scaling.
#include <cmath>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <sweep/sweep.hpp>
#include <vector>

#include "needs_gpu.hpp"

namespace sw = sweep;

namespace {

/// `sums` has an item for each block.
constexpr auto normalize = sw::kernel<"normalize">(
    sw::block<256>, sw::cooperative, sw::params<sw::View<float>, sw::View<double>>,
    [](auto thread, auto items, auto sums) {
      const auto threads = thread.grid_extent() * thread.block_extent();

      auto squares = sw::var(0.0);
      sw::loop(thread.global_index(), items.size(), threads, [&](auto i) { squares += items(i) * items(i); });
      const auto sum = thread.block_reduce(squares, sw::plus);
      sw::when(thread.index() == 0, [&] { sums(thread.block_index()) = sum; });
      thread.sync_grid();

      // Each block adds the sums in the same order, so all get the same length.
      auto total = sw::var(0.0);
      sw::loop(thread.index(), thread.grid_extent(), thread.block_extent(), [&](auto block) { total += sums(block); });
      const auto length = sw::sqrt(thread.block_reduce(total, sw::plus));
      sw::loop(thread.global_index(), items.size(), threads, [&](auto i) { items(i) /= length; });
    });

constexpr auto contract = sw::contract_of<decltype(normalize)>;
static_assert(contract.rank == 1 && contract.block == sw::Extents{256} && contract.cooperative);
static_assert(contract.shared_bytes == 0 && contract.shared_offsets.empty());

}  // namespace

int main() try {
  if (!examples::can_run("cooperative_normalize", normalize)) return 0;

  std::vector<float> vector(1'000'003);
  for (std::size_t i = 0; i < vector.size(); ++i) vector[i] = static_cast<float>(i * 37 % 101) - 50;

  // All the blocks must be resident at once. A grid that is too large is a LaunchError.
  const int blocks = 2 * sw::default_device().limits().multiprocessors;
  const auto items = sw::to_array(sw::from(vector)).sync();
  sw::launch(normalize, sw::grid(blocks), items, sw::allocate<double>(blocks)).sync();

  const std::vector<float> result = sw::to_vector(items).sync();
  const double length = std::sqrt(std::inner_product(vector.begin(), vector.end(), vector.begin(), 0.0));
  for (std::size_t i = 0; i < vector.size(); ++i)
    if (!(std::abs(result[i] * length - vector[i]) < 1e-4))
      throw std::runtime_error("the result differs from a loop's");
  std::cout << "normalized " << vector.size() << " items in " << blocks << " blocks, as a loop does\n";
} catch (const std::exception& error) {
  std::cerr << "cooperative_normalize: " << error.what() << '\n';
  return 1;
}
