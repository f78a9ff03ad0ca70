// expect: sweep: %, ~, &, |, ^, << and >> take integers
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return x % 2;
#else
  return sw::fmod(x, 2);
#endif
}
