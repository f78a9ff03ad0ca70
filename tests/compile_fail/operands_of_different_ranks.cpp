// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<float>& x) {
#ifdef MISTAKE
  return matrix + x;
#else
  return matrix + sw::reshape(x, 1, -1);
#endif
}
