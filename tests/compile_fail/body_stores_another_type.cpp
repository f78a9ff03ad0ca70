// expect: sweep: this value's type differs from the place's
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto thread, auto out) {
  const auto i = thread.index();
#ifdef MISTAKE
  out(i) = i;
#else
out(i) = sw::cast<int>(i);
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
