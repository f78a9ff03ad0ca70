// expect: sweep: in a kernel's body only a variable or an item of a view can be assigned
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto thread, auto out) {
#ifdef MISTAKE
  auto i = thread.index();
  i = i + 1;
  out(i) = 1;
#else
auto i = sw::var(thread.index());
i = i + 1;
out(i) = 1;
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
