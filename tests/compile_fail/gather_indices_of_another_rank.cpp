// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int>& indices) {
#ifdef MISTAKE
  return sw::gather(matrix, indices);
#else
  return sw::gather(matrix, sw::reshape(indices, 1, -1));
#endif
}
