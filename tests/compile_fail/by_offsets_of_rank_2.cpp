// expect: sweep: by_offsets takes integers of rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int, 2>& places) {
#ifdef MISTAKE
  return sw::scan(matrix, sw::plus, sw::by_offsets(places));
#else
  return sw::scan(matrix, sw::plus, sw::by_offsets(sw::reshape(places, -1)));
#endif
}
