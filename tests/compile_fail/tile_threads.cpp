// expect: sweep: a tile's threads must be a power of two
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_vector(x, sw::tile<100, 16>);
#else
  return sw::to_vector(x, sw::tile<128, 16>);
#endif
}
