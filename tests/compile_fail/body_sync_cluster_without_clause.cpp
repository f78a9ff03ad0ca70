// expect: sweep: sync_cluster() needs clusters
#include "prelude.hpp"

constexpr auto body = [](auto thread) { thread.sync_cluster(); };

#ifdef MISTAKE
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, body);
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cluster<2>, body);
#endif

void attempt() { sw::launch(kernel, sw::cover(32)).sync(); }
