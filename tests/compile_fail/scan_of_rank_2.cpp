// expect: sweep: a scan takes rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::scan(matrix, sw::plus);
#else
  return sw::scan(sw::view(matrix.data(), matrix.size()), sw::plus);
#endif
}
