// expect: sweep: sync_grid() needs all blocks resident
#include "prelude.hpp"

constexpr auto body = [](auto thread) { thread.sync_grid(); };

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, body);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cooperative, body);
#endif

void attempt() { sw::launch(kernel, sw::cover(32)).sync(); }
