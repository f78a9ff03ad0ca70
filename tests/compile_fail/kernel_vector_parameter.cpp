// expect: sweep: a parameter must be an element or a view of elements
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<std::vector<int>>, [](auto, auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto, auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1), sw::allocate<int>(32)).sync(); }
