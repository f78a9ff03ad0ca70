// expect: sweep: a kernel's rank is 1 to 3
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<2, 2, 2, 2>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<2, 2, 2>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1, 1, 1)).sync(); }
