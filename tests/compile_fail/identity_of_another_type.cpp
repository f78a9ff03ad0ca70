// expect: sweep: a monoid's identity must have the type of the scanned items
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::monoid([](auto l, auto r) { return l + r; }, Pair<float>{}));
#else
  return sw::scan(x, sw::monoid([](auto l, auto r) { return l + r; }, 0.F));
#endif
}
