// expect: sweep: the expression has no such axis
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int, 2>& places) {
#ifdef MISTAKE
  return sw::scatter(matrix, places, matrix, sw::axis<2>);
#else
  return sw::scatter(matrix, places, matrix, sw::axis<1>);
#endif
}
