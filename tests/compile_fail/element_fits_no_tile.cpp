// expect: sweep: no tile of this element fits
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::to_vector(sw::Array<std::array<double, 512>>());
#else
  return sw::to_vector(sw::Array<std::array<double, 256>>());
#endif
}
