// expect: sweep: this block has more threads than the kernel's max_threads
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::max_threads<256, 2>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1, 1).threads(sw::c<257>, sw::c<1>)).sync();
#else
  sw::launch(kernel, sw::grid(1, 1).threads(sw::c<16>, sw::c<16>)).sync();
#endif
}
