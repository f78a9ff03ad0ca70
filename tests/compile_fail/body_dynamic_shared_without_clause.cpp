// expect: sweep: thread.dynamic_shared() needs its clause
#include "prelude.hpp"

constexpr auto body = [](auto thread) { thread.dynamic_shared(sw::of<double>)(0) = 1.0; };

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, body);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<64>, body);
#endif

void attempt() { sw::launch(kernel, sw::cover(32)).sync(); }
