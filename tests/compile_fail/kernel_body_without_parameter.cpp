// expect: sweep: the body does not match params
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<int>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<int>, [](auto, auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1), 7).sync(); }
