// expect: sweep: by_flags takes bool or integers
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::by_flags(x));
#else
  return sw::scan(x, sw::plus, sw::by_flags(x > 0));
#endif
}
