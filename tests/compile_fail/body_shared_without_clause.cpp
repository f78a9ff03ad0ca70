// expect: sweep: thread.shared() needs a layout
#include "prelude.hpp"

constexpr auto body = [](auto thread) {
  auto [first, second] = thread.shared();
  first = 1;
  second = 2;
};

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, body);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::shared<Pair<int> >, body);
#endif

void attempt() { sw::launch(kernel, sw::cover(32)).sync(); }
