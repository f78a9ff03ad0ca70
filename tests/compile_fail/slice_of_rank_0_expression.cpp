// expect: sweep: an expression of rank 0 has no axis to slice
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::last(x).slice(0, 1);
#else
  return x.slice(0, 1);
#endif
}
