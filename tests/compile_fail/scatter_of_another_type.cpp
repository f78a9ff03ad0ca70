// expect: sweep: scatter's items must have the base's element type
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int>& indices, const sw::Array<double>& base) {
#ifdef MISTAKE
  return sw::scatter(x, indices, base, sw::plus);
#else
  return sw::scatter(sw::cast<double>(x), indices, base, sw::plus);
#endif
}
