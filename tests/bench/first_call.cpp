#include "first_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <sweep/sweep.hpp>

#include "workload.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;
namespace sw = sweep;

constexpr const char* cache_variable = "SWEEP_CACHE_DIR";

double milliseconds_in_new_process() {
  FILE* child = popen(fmt::format("'{}' --first-call", fs::read_symlink("/proc/self/exe").string()).c_str(), "r");
  std::array<char, 64> line{};
  const bool has_line = child && std::fgets(line.data(), line.size(), child);
  if (!child || pclose(child) != 0 || !has_line) throw std::runtime_error("the first call failed");
  return std::stod(line.data());
}

}  // namespace

EmptyCache::EmptyCache() : folder_(fs::temp_directory_path() / "sweep-bench-XXXXXX") {
  if (!mkdtemp(folder_.data())) throw std::runtime_error("cannot make a folder for the cache");
  if (const char* outer = std::getenv(cache_variable)) outer_ = outer;
  setenv(cache_variable, folder_.c_str(), 1);
}

EmptyCache::~EmptyCache() {
  if (outer_) setenv(cache_variable, outer_->c_str(), 1);
  else unsetenv(cache_variable);
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

void print_one_first_call() {
  constexpr int size = 1 << 16;
  const sw::DeviceScope scope(sw::Device::cuda(0));
  const auto x = sw::to_array(sw::from(std::vector<int>(size, 1))).sync();
  const double seconds = wall_seconds_of([&] { sw::into(x, sw::scan<int>(x, sw::plus)).sync(); });
  if (sw::to_vector(x).sync().back() != size) throw std::runtime_error("the first call's result is wrong");
  fmt::print("{}\n", 1e3 * seconds);
}

void print_first_calls(std::FILE* out) {
  const EmptyCache cache;
  const double cold = milliseconds_in_new_process();
  std::array<double, 3> warm{};
  std::ranges::generate(warm, milliseconds_in_new_process);
  std::ranges::sort(warm);
  fmt::print(out,
             "first call of a sum in a new process: {:.0f} ms with an empty disk cache, {:.1f} ms with a warm one\n",
             cold, warm[1]);
}

}  // namespace bench
