// expect: sweep: a result takes one tile
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_vector(x, sw::tile<128, 4>, sw::tile<256, 4>);
#else
  return sw::to_vector(x, sw::tile<128, 4>);
#endif
}
