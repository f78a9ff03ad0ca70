// expect: sweep: indices are integers
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::gather(x, x);
#else
  return sw::gather(x, sw::cast<int>(x));
#endif
}
