// expect: sweep: a selection takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<bool>& mask) {
#ifdef MISTAKE
  return sw::filter(matrix, mask);
#else
  return sw::filter(sw::reshape(matrix, -1), mask);
#endif
}
