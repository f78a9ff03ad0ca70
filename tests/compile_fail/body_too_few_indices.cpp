// expect: sweep: a view takes one integer index for each axis
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int, 2>>, [](auto thread, auto out) {
  const auto i = thread.index();
#ifdef MISTAKE
  out(i) = 1;
#else
out(0, i) = 1;
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
