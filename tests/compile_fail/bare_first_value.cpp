// expect: sweep: the options are
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, 1);
#else
  return sw::scan(x, sw::plus, sw::init(1));
#endif
}
