// expect: sweep: an element must be
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::to_vector(sw::allocate<Pair<int*>>(3));
#else
  return sw::to_vector(sw::allocate<Pair<int>>(3));
#endif
}
