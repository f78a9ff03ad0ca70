// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::shift(matrix, 1, x);
#else
  return sw::shift(matrix, 1, sw::reshape(x, -1, 1));
#endif
}
