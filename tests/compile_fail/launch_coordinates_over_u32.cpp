// expect: sweep: grid times block exceeds 2^32 on an axis
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<1024>, sw::u32_coordinates, [](auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(sw::c<(1 << 22) + 1>)).sync();
#else
  sw::launch(kernel, sw::grid(sw::c<1 << 22>)).sync();
#endif
}
