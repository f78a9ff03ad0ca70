// expect: sweep: a kernel takes its clauses and then one body
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, [](auto) {});
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
