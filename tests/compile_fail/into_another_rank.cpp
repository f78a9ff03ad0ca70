// expect: sweep: the destination's rank differs
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::into(matrix, x);
#else
  return sw::into(sw::view(matrix.data(), matrix.size()), x);
#endif
}
