// expect: sweep: the cluster conflicts with the kernel's rank
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cluster<2, 2>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cluster<2>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::clusters(1)).sync(); }
