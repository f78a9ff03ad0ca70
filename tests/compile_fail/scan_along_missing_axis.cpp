// expect: sweep: the expression has no such axis
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix) {
#ifdef MISTAKE
  return sw::scan(matrix, sw::plus, sw::axis<2>);
#else
  return sw::scan(matrix, sw::plus, sw::axis<1>);
#endif
}
