// expect: sweep: cast converts between scalars, or structs with matching fields
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::cast<Pair<float>>(x);
#else
  return sw::make<Pair<float>>(x, x);
#endif
}
