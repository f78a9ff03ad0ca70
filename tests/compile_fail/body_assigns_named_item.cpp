// expect: sweep: in a kernel's body only a variable or an item of a view can be assigned
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto thread, auto out) {
  const auto i = thread.index();
#ifdef MISTAKE
  auto item = out(i);
  item = 1;
#else
out(i) = 1;
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
