// expect: sweep: an exclusive scan, or a reduction by offsets, needs a first value
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x) {
#ifdef MISTAKE
  return sw::exclusive_scan(x, [](auto l, auto r) { return l + r; });
#else
  return sw::exclusive_scan(x, [](auto l, auto r) { return l + r; }, sw::init(0));
#endif
}
