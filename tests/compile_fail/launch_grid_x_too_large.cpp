// expect: sweep: a grid is at most 2^31 - 1 by 65,535 by 65,535 blocks
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(sw::c<0x80000000>)).sync();
#else
  sw::launch(kernel, sw::grid(sw::c<0x7fffffff>)).sync();
#endif
}
