// expect: sweep: this view is const
#include "prelude.hpp"

constexpr auto kernel =
    sw::kernel<"k">(sw::block<32>, sw::params<sw::View<const int>, sw::View<int>>, [](auto, auto in, auto out) {
#ifdef MISTAKE
      sw::atomic(sw::plus, in(0), out(0));
#else
sw::atomic(sw::plus, out(0), in(0));
#endif
    });

auto attempt() { return sw::source(kernel, sw::sm(90)); }
