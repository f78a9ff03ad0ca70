// expect: sweep: a stage takes an expression, an array or a view
#include "prelude.hpp"

auto attempt(const std::vector<float>& items) {
#ifdef MISTAKE
  return items | sw::scan(sw::plus);
#else
  return sw::from(items) | sw::scan(sw::plus);
#endif
}
