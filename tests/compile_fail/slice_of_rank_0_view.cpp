// expect: sweep: a view of rank 0 has no axis to slice
#include "prelude.hpp"

auto attempt() {
#ifdef MISTAKE
  return sw::allocate<float>().slice(0, 1);
#else
  return sw::allocate<float>(1).slice(0, 1);
#endif
}
