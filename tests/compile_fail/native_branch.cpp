// expect: sweep: a traced value cannot decide a native if
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::map(x, [](auto v) { return v > 0 ? v : -v; });
#else
  return sw::map(x, [](auto v) { return sw::where(v > 0, v, -v); });
#endif
}
