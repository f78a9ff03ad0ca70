// expect: sweep: an atomic item must be 1, 2, 4 or 8 bytes
#include "prelude.hpp"

template <class T>
struct alignas(2 * sizeof(T)) Aligned {
  T first, second;
};

constexpr auto kernel = sw::kernel<"k">(sw::block<32>, sw::params<sw::View<Aligned<double>>, sw::View<Aligned<float>>>,
                                        [](auto, [[maybe_unused]] auto wide, [[maybe_unused]] auto narrow) {
                                          const auto replace = [](auto, auto later) { return later; };
#ifdef MISTAKE
                                          sw::atomic(replace, wide(0), wide(1));
#else
sw::atomic(replace, narrow(0), narrow(1));
#endif
                                        });

auto attempt() { return sw::source(kernel, sw::sm(90)); }
