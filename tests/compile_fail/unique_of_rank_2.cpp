// expect: sweep: a selection takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::unique(matrix);
#else
  return sw::unique(sw::reshape(matrix, -1));
#endif
}
