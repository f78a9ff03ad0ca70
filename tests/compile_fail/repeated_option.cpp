// expect: sweep: a scan takes each option once
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::plus, sw::reverse, sw::reverse);
#else
  return sw::scan(x, sw::plus, sw::reverse);
#endif
}
