// expect: sweep: a rank is at most 8
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::allocate<float>(1, 1, 1, 1, 1, 1, 1, 1, 1);
#else
  return sw::allocate<float>(1, 1, 1, 1, 1, 1, 1, 1);
#endif
}
