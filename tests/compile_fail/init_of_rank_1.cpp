// expect: sweep: init takes one value
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::init(x));
#else
  return sw::scan(x, sw::plus, sw::init(sw::last(x)));
#endif
}
