// expect: sweep: make takes one value for each field
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_vector(sw::make<Pair<float>>(x));
#else
  return sw::to_vector(sw::make<Pair<float>>(x, x));
#endif
}
