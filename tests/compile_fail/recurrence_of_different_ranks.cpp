// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::recurrence(x, matrix);
#else
  return sw::recurrence(sw::reshape(x, 1, -1), matrix);
#endif
}
