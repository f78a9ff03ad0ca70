// expect: sweep: a traced value cannot decide a native if
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto thread, auto out) {
  const auto i = thread.index();
#ifdef MISTAKE
  if (i < out.size()) out(i) = 1;
#else
sw::when(i < out.size(), [&] { out(i) = 1; });
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
