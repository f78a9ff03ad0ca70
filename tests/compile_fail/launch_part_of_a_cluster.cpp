// expect: sweep: the cluster does not divide this grid
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cluster<4>, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(sw::c<9>)).sync();
#else
  sw::launch(kernel, sw::grid(sw::c<8>)).sync();
#endif
}
