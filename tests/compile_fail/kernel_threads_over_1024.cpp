// expect: sweep: a block has at most 1,024 threads
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<25, 41>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32, 32>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1, 1)).sync(); }
