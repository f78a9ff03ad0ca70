// expect: sweep: the product of these extents overflows
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<8, 8>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(sw::c<1LL << 32>, sw::c<1LL << 31>)).sync();
#else
  sw::launch(kernel, sw::grid(sw::c<0x7fffffff>, sw::c<65535>)).sync();
#endif
}
