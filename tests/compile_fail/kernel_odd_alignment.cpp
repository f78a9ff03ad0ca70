// expect: sweep: dynamic shared memory's alignment must be a power of two
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<0, 64, 17>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<0, 64, 16>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
