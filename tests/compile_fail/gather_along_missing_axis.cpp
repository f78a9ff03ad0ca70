// expect: sweep: the expression has no such axis
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int, 2>& places) {
#ifdef MISTAKE
  return sw::gather(matrix, places, sw::axis<-3>);
#else
  return sw::gather(matrix, places, sw::axis<-2>);
#endif
}
