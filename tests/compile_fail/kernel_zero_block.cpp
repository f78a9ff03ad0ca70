// expect: sweep: each extent of a grid, block or cluster must be at least 1
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<0>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<1>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
