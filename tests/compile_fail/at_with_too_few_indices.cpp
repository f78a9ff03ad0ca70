// expect: sweep: at takes one integer index for each axis
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int>& indices) {
#ifdef MISTAKE
  return sw::map(indices, [matrix](auto i) { return sw::at(matrix, i); });
#else
  return sw::map(indices, [matrix](auto i) { return sw::at(matrix, i, 0); });
#endif
}
