// expect: sweep: these threads differ from the kernel's block
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1).threads(sw::c<33>)).sync();
#else
  sw::launch(kernel, sw::grid(1).threads(sw::c<32>)).sync();
#endif
}
