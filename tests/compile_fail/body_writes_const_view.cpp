// expect: sweep: this view is const
#include "prelude.hpp"

constexpr auto kernel =
    sw::kernel<"k">(sw::block<32>, sw::params<sw::View<const int>, sw::View<int>>, [](auto thread, auto in, auto out) {
      const auto i = thread.index();
#ifdef MISTAKE
      in(i) = out(i);
#else
out(i) = in(i);
#endif
    });

auto attempt() { return sw::source(kernel, sw::sm(90)); }
