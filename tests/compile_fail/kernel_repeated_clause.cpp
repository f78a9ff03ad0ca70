// expect: sweep: a clause is repeated
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cooperative, sw::cooperative, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cooperative, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
