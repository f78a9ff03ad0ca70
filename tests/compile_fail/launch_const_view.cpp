// expect: sweep: a const view cannot be passed where the kernel may write
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<float>>, [](auto, auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1), sw::View<const float>(sw::allocate<float>(32))).sync();
#else
  sw::launch(kernel, sw::grid(1), sw::View<float>(sw::allocate<float>(32))).sync();
#endif
}
