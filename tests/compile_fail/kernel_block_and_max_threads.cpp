// expect: sweep: block and max_threads conflict
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::max_threads<32>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
