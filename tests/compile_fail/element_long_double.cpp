// expect: sweep: an element must be
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::to_vector(sw::from(std::vector<long double>(3)));
#else
  return sw::to_vector(sw::from(std::vector<double>(3)));
#endif
}
