// Runs a scan, and compiles it too: that needs NVRTC and the embedded device templates, even without a GPU.
#include <iostream>
#include <sweep/sweep.hpp>
#include <vector>

int main() try {
  const auto peaks = sweep::from({1, 3, 2}) | sweep::scan(sweep::maximum);
  const bool runs = sweep::to_vector(peaks).sync() == std::vector{1, 3, 3};
  const bool compiles = !sweep::compile(peaks, sweep::sm(90)).empty();
  return runs && compiles ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
