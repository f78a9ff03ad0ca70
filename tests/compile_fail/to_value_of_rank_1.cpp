// expect: sweep: to_value takes rank 0
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_value(x);
#else
  return sw::to_value(sw::last(x));
#endif
}
