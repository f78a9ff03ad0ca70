// expect: sweep: into needs one destination for each part of the zip
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<float>& y) {
#ifdef MISTAKE
  return sw::into(x, sw::zip(y, x));
#else
  return sw::into(sw::zip(x, y), sw::zip(y, x));
#endif
}
