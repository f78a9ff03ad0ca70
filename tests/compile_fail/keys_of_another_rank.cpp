// expect: sweep: operands must have the same rank
#include "prelude.hpp"

auto attempt(const sw::Array<float, 2>& matrix, const sw::Array<int>& keys) {
#ifdef MISTAKE
  return sw::scan(matrix, sw::plus, sw::by_key(keys));
#else
  return sw::scan(matrix, sw::plus, sw::by_key(sw::reshape(keys, 1, -1)));
#endif
}
