// expect: sweep: indices are integers
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scatter(x, x, x);
#else
  return sw::scatter(x, sw::cast<int>(x), x);
#endif
}
