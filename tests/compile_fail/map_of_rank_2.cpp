// expect: sweep: pipelines compute on rank 0 and rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return matrix + 1;
#else
  return sw::view(matrix.data(), matrix.size()) + 1;
#endif
}
