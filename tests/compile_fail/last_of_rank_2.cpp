// expect: sweep: last takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::last(matrix);
#else
  return sw::last(sw::view(matrix.data(), matrix.size()));
#endif
}
