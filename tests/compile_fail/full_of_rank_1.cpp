// expect: sweep: full repeats one value
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::full(x, 3, 4);
#else
  return sw::full(sw::last(x), 3, 4);
#endif
}
