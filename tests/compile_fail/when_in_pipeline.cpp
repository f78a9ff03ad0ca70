// expect: sweep: when and loop belong in a kernel's body
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::map(x, [](auto v) {
    sw::when(v < 0, [&] { v = -v; });
    return v;
  });
#else
  return sw::map(x, [](auto v) { return sw::where(v < 0, -v, v); });
#endif
}
