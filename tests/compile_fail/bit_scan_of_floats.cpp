// expect: sweep: this operator does not take this type
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::scan(x, sw::bit_xor);
#else
  return sw::scan(sw::cast<int>(x), sw::bit_xor);
#endif
}
