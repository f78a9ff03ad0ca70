// expect: sweep: this tile needs more shared memory than any GPU has
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::to_vector(x, sw::tile<1024, 64>);
#else
  return sw::to_vector(x, sw::tile<1024, 32>);
#endif
}
