// expect: sweep: at takes one integer index for each axis
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::at(x, x);
#else
  return sw::at(x, sw::cast<int>(x));
#endif
}
