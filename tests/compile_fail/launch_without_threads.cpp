// expect: sweep: a kernel with max_threads needs a block at each launch
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::max_threads<256>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1)).sync();
#else
  sw::launch(kernel, sw::grid(1).threads(256)).sync();
#endif
}
