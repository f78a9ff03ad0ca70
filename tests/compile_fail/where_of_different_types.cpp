// expect: sweep: the two sides of where are different types
#include "prelude.hpp"

auto attempt(const sw::Array<Pair<float>>& x, const sw::Array<bool>& keep) {
#ifdef MISTAKE
  return sw::where(keep, x, 0);
#else
  return sw::where(keep, x, Pair<float>{});
#endif
}
