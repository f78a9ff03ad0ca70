// expect: sweep: a traced value is not a plain number
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::map(x, [](auto v) { return static_cast<int>(v); });
#else
  return sw::map(x, [](auto v) { return sw::cast<int>(v); });
#endif
}
