// expect: sweep: this kernel's shared memory is larger than any device's
#include "prelude.hpp"

constexpr int rest = 227 * 1024 - 4;

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::shared<int>, sw::dynamic_shared<0, rest + 1>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::shared<int>, sw::dynamic_shared<0, rest>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
