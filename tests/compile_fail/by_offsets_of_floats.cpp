// expect: sweep: by_offsets takes integers of rank 1
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_offsets(x));
#else
  return sw::scan(x, sw::plus, sw::by_offsets(sw::cast<int>(x)));
#endif
}
