// expect: sweep: into writes an array, a view or a host range that is not const
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::into(sw::View<const float>(x), x + 1);
#else
  return sw::into(sw::View<float>(x), x + 1);
#endif
}
