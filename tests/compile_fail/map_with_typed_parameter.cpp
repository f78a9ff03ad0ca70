// expect: sweep: this function cannot be traced
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::map(x, [](float v) { return v + 1; });
#else
  return sw::map(x, [](auto v) { return v + 1; });
#endif
}
