// Transposes a matrix whose sides are not multiples of the tile's. The kernel is in transpose.hpp.
#include "transpose.hpp"

#include <iostream>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "needs_gpu.hpp"

namespace sw = sweep;
using examples::transpose;

constexpr auto contract = sw::contract_of<decltype(transpose)>;
static_assert(contract.rank == 2 && contract.block == sw::Extents{32, 8});
static_assert(contract.shared_bytes == sizeof(float) * 32 * 33 && contract.shared_offsets[0] == 0);

int main() try {
  if (!examples::can_run("transpose", transpose)) return 0;

  constexpr std::int64_t rows = 1000;
  constexpr std::int64_t columns = 777;
  std::vector<float> matrix(rows * columns);
  std::iota(matrix.begin(), matrix.end(), 0.F);

  const auto in = sw::to_array(sw::from(matrix, rows, columns)).sync();
  const auto out = sw::allocate<float>(columns, rows);
  sw::launch(transpose, examples::transpose_grid(rows, columns), in, out).sync();

  const std::vector<float> result = sw::to_vector(out).sync();
  for (std::int64_t row = 0; row < rows; ++row)
    for (std::int64_t column = 0; column < columns; ++column)
      if (result[column * rows + row] != matrix[row * columns + column])
        throw std::runtime_error("the result differs from a loop's");
  std::cout << "transposed " << rows << " x " << columns << " floats, as a loop does\n";
} catch (const std::exception& error) {
  std::cerr << "transpose: " << error.what() << '\n';
  return 1;
}
