// expect: sweep: transpose takes each axis once
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::transpose<1, 1>(matrix);
#else
  return sw::transpose<1, 0>(matrix);
#endif
}
