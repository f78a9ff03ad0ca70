// expect: sweep: each extent of a grid, block or cluster must be at least 1
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(sw::c<0>)).sync();
#else
  sw::launch(kernel, sw::grid(sw::c<1>)).sync();
#endif
}
