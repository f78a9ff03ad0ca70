// expect: sweep: dynamic shared memory's range is reversed
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<65, 64>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<64, 64>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
