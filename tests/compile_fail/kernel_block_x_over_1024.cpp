// expect: sweep: a block is at most 1,024 by 1,024 by 64 threads
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<1025>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<1024>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
