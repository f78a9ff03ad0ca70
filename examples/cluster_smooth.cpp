// Moves each item halfway to the mean of its window. A window is wider than a block, so a cluster shares the work.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <sweep/sweep.hpp>
#include <vector>

#include "needs_gpu.hpp"

namespace sw = sweep;

namespace {

constexpr int threads = 256;
constexpr int blocks = 4;  // in a cluster
constexpr std::int64_t window = std::int64_t{threads} * blocks;

struct Window {
  float mean;
};

/// `sums` has a row for each cluster, through which its blocks tell each other their sums.
constexpr auto smooth =
    sw::kernel<"smooth">(sw::block<threads>, sw::cluster<blocks>, sw::shared<Window>,
                         sw::params<sw::View<float>, sw::View<float, 2>>, [](auto thread, auto items, auto sums) {
                           auto [mean] = thread.shared();
                           const auto i = thread.global_index();
                           const auto cluster = thread.block_index() / blocks;
                           const auto leads = thread.index() == 0;

                           const auto sum = thread.block_reduce(sw::where(i < items.size(), items(i), 0.F), sw::plus);
                           sw::when(leads, [&] { sums(cluster, thread.block_index() % blocks) = sum; });
                           thread.sync_cluster();

                           sw::when(leads, [&] {
                             auto total = sw::var(0.F);
                             sw::loop(0, blocks, [&](auto block) { total += sums(cluster, block); });
                             mean = total / sw::cast<float>(sw::min(items.size() - cluster * window, window));
                           });
                           thread.sync_block();
                           sw::when(i < items.size(), [&] { items(i) = (items(i) + mean) / 2; });
                         });

constexpr auto contract = sw::contract_of<decltype(smooth)>;
static_assert(contract.rank == 1 && contract.block == sw::Extents{256} && contract.cluster == sw::Extents{4});
static_assert(contract.shared_bytes == sizeof(float) && contract.shared_offsets[0] == 0);

}  // namespace

int main() try {
  if (!examples::can_run("cluster_smooth", smooth)) return 0;

  constexpr std::int64_t size = 100'000;
  constexpr std::int64_t windows = (size + window - 1) / window;
  std::vector<float> signal(size);
  for (std::int64_t i = 0; i < size; ++i) signal[i] = static_cast<float>(i * 37 % 101 + i / 300 % 50);

  const auto items = sw::to_array(sw::from(signal)).sync();
  sw::launch(smooth, sw::clusters(windows), items, sw::allocate<float>(windows, blocks)).sync();

  const std::vector<float> result = sw::to_vector(items).sync();
  for (std::int64_t first = 0; first < size; first += window) {
    const std::int64_t last = std::min(first + window, size);
    const double mean = std::accumulate(signal.begin() + first, signal.begin() + last, 0.0) / (last - first);
    for (std::int64_t i = first; i < last; ++i)
      if (!(std::abs(result[i] - (signal[i] + mean) / 2) < 1e-4))
        throw std::runtime_error("the result differs from a loop's");
  }
  std::cout << "smoothed " << size << " items in " << windows << " clusters of " << blocks
            << " blocks, as a loop does\n";
} catch (const std::exception& error) {
  std::cerr << "cluster_smooth: " << error.what() << '\n';
  return 1;
}
