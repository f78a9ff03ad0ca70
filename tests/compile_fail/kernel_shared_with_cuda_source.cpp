// expect: sweep: shared<Struct> conflicts with cuda_source
#include "prelude.hpp"

#ifdef MISTAKE
constexpr auto kernel =
    sw::kernel<"k">(sw::block<32>, sw::shared<Pair<int>>, sw::cuda_source("__global__ void k() {}"));
#else
constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::cuda_source("__global__ void k() {}"));
#endif

void attempt() { sw::launch(kernel, sw::grid(1)).sync(); }
