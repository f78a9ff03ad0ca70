// expect: sweep: a lambda's parameter cannot be a pointer
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<int*>, [](auto, auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int> >, [](auto, auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1), sw::allocate<int>(32)).sync(); }
