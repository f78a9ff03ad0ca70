// expect: sweep: the grid's rank differs from the kernel's
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<16, 16>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(4096)).sync();
#else
  sw::launch(kernel, sw::grid(64, 64)).sync();
#endif
}
