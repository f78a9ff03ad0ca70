// expect: sweep: the block's rank differs from the kernel's
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::max_threads<256, 2>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1, 1).threads(256)).sync();
#else
  sw::launch(kernel, sw::grid(1, 1).threads(16, 16)).sync();
#endif
}
