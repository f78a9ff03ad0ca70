// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int, 2>& places, const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::scatter(x, places, matrix);
#else
  return sw::scatter(sw::reshape(x, 1, -1), places, matrix);
#endif
}
