// expect: sweep: an exclusive scan, or a reduction by offsets, needs a first value
#include "prelude.hpp"

auto attempt(const sw::Array<float>& x, const sw::Array<int>& offsets) {
#ifdef MISTAKE
  return sw::reduce(x, [](auto l, auto r) { return l + r; }, sw::by_offsets(offsets));
#else
  return sw::reduce(x, [](auto l, auto r) { return l + r; }, sw::by_offsets(offsets), sw::init(0));
#endif
}
