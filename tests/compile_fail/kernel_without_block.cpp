// expect: sweep: a kernel needs a block
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">([](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
