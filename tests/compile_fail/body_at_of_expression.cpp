// expect: sweep: in a kernel's body, pass the table as a view parameter
#include "prelude.hpp"

constexpr auto kernel =
    sw::kernel<"k">(sw::block<32>, sw::params<sw::View<const int>, sw::View<int>>, [](auto thread, auto in, auto out) {
      const auto i = thread.index();
#ifdef MISTAKE
      out(i) = sw::at(sw::full(7, 32), in(i));
#else
      out(i) = in(in(i));
#endif
    });

auto attempt() { return sw::source(kernel, sw::sm(90)); }
