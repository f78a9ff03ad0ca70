// expect: sweep: an argument's rank differs from its parameter's
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<float>>, [](auto, auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1), sw::allocate<float>(4, 8)).sync();
#else
  sw::launch(kernel, sw::grid(1), sw::allocate<float>(32)).sync();
#endif
}
