// expect: sweep: unzip takes an operation whose result is a tuple
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::unzip(sw::value(1));
#else
  return sw::unzip(sw::zip(sw::value(1), sw::value(2)));
#endif
}
