// expect: sweep: into writes an array, a view or a host range that is not const
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::into(std::vector<float>(3), x);
#else
  return sw::to_vector(x);
#endif
}
