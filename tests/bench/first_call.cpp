// How long a new process waits for a pipeline's first result, once the driver has started and the data is in place.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "workload.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
namespace sw = sweep;

double milliseconds_in_new_process() {
  FILE* child = popen(fmt::format("'{}' --first-call", fs::read_symlink("/proc/self/exe").string()).c_str(), "r");
  std::array<char, 64> line{};
  const bool has_line = child && std::fgets(line.data(), line.size(), child);
  if (!child || pclose(child) != 0 || !has_line) throw std::runtime_error("the first call failed");
  return std::stod(line.data());
}

}  // namespace

void print_one_first_call() {
  constexpr int size = 1 << 16;
  const sw::DeviceScope scope(sw::Device::cuda(0));
  const auto x = sw::to_array(sw::from(std::vector<int>(size, 1))).sync();
  const auto start = std::chrono::steady_clock::now();
  sw::into(x, sw::scan<int>(x, sw::plus)).sync();
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;
  if (sw::to_vector(x).sync().back() != size) throw std::runtime_error("the first call's result is wrong");
  fmt::print("{}\n", elapsed.count());
}

void print_first_calls() {
  std::string folder = fs::temp_directory_path() / "sweep-bench-XXXXXX";
  if (!mkdtemp(folder.data())) throw std::runtime_error("cannot make a folder for the cache");
  setenv("SWEEP_CACHE_DIR", folder.c_str(), 1);
  const double cold = milliseconds_in_new_process();
  std::array<double, 3> warm{};
  std::ranges::generate(warm, milliseconds_in_new_process);
  std::ranges::sort(warm);
  fs::remove_all(folder);
  fmt::print("\nfirst call of a sum: {:.0f} ms with an empty disk cache, {:.1f} ms with a warm one\n", cold, warm[1]);
}

}  // namespace bench
