// expect: sweep: a selection takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::partition(matrix, [](auto v) { return v > 0; });
#else
  return sw::partition(sw::reshape(matrix, -1), [](auto v) { return v > 0; });
#endif
}
