// expect: sweep: this type needs more alignment than dynamic shared memory has
#include "prelude.hpp"

constexpr auto body = [](auto thread) { thread.dynamic_shared(sw::of<double>)(0) = 1.0; };

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<64, 64, 4>, body);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::dynamic_shared<64, 64, 8>, body);
#endif

void attempt() { sw::launch(kernel, sw::cover(32)).sync(); }
