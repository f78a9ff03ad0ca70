// expect: sweep: a prepared function must return an operation
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::prepare([](auto v) { return sw::scan(v, sw::plus); }, x);
#else
  return sw::prepare([](auto v) { return sw::to_array(sw::scan(v, sw::plus)); }, x);
#endif
}
