// expect: sweep: a loop's condition must be read anew on each turn
#include "prelude.hpp"

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<int>>, [](auto thread, auto out) {
  auto i = sw::var(thread.index());
#ifdef MISTAKE
  sw::loop(i < out.size(), [&] { i += 32; });
#else
sw::loop([&] { return i < out.size(); }, [&] { i += 32; });
#endif
});

auto attempt() { return sw::source(kernel, sw::sm(90)); }
