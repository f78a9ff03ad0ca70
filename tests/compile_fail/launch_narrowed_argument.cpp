// expect: sweep: an argument would be narrowed to its parameter's type
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<float>, [](auto, auto) {});

void attempt() {
#ifdef MISTAKE
  sw::launch(kernel, sw::grid(1), 0.5).sync();
#else
  sw::launch(kernel, sw::grid(1), 0.5F).sync();
#endif
}
