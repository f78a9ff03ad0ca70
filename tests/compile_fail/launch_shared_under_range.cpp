// expect: sweep: these shared bytes are outside the kernel's dynamic_shared range
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<64, 128>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1).shared_bytes(sw::c<63>)).sync();
#else
  sw::launch(kernel, sw::grid(1).shared_bytes(sw::c<64>)).sync();
#endif
}
