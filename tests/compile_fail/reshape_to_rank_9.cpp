// expect: sweep: a rank is at most 8
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::reshape(x, 1, 1, 1, 1, 1, 1, 1, 1, -1);
#else
  return sw::reshape(x, 1, 1, 1, 1, 1, 1, 1, -1);
#endif
}
