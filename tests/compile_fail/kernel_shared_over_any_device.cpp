// expect: sweep: this kernel's shared memory is larger than any device's
#include "prelude.hpp"

constexpr int most = 227 * 1024;

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::shared<std::array<char, most + 1>>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::shared<std::array<char, most>>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
