// expect: sweep: a kernel's name cannot be blank
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<" ">(sw::block<32>, [](auto) {});
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
