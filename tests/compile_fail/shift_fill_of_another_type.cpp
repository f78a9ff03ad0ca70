// expect: sweep: shift's fill must convert to the items
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::shift(x, 1, Pair<float>{1, 2});
#else
  return sw::shift(x, 1, 2);
#endif
}
