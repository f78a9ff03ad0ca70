// expect: sweep: a traced value cannot decide a native if
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, [](auto l, auto r) { return std::max(l, r); });
#else
  return sw::scan(x, [](auto l, auto r) { return sw::max(l, r); });
#endif
}
