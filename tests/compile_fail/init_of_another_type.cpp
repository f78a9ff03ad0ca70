// expect: sweep: init does not convert to the scan's accumulator
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::init(Pair<float>{1, 2}));
#else
  return sw::scan(x, sw::plus, sw::init(1));
#endif
}
