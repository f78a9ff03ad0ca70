// expect: sweep: clusters(...) needs a kernel with a cluster clause
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::clusters(2)).sync();
#else
  sw::launch(kernel, sw::grid(2)).sync();
#endif
}
