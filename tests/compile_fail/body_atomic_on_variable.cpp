// expect: sweep: atomic takes an item of a view or of shared memory
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto, auto out) {
#ifdef MISTAKE
  sw::atomic(sw::plus, sw::var(out(0)), 1);
#else
sw::atomic(sw::plus, out(0), 1);
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
