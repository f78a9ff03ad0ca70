// expect: sweep: a tile's items must be a power of two
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_vector(x, sw::tile<128, 3>);
#else
  return sw::to_vector(x, sw::tile<128, 4>);
#endif
}
