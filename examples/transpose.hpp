// A transpose through a tile of shared memory, so that both its reads and its writes go along rows.
#pragma once

#include <array>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

inline constexpr int tile_side = 32;
inline constexpr int rows_at_once = 8;

struct Tile {
  std::array<std::array<float, tile_side + 1>, tile_side> cells;  // the padding spreads a column over all the banks
};

inline constexpr auto transpose = sw::kernel<"transpose">(
    sw::block<tile_side, rows_at_once>, sw::shared<Tile>, sw::params<sw::View<const float, 2>, sw::View<float, 2>>,
    sw::require([](auto in, auto out) { return out.extent(0) == in.extent(1) && out.extent(1) == in.extent(0); }),
    [](auto thread, auto in, auto out) {
      auto [cells] = thread.shared();
      const auto [x, y] = thread.index();
      const auto left = thread.block_index()[0] * tile_side;
      const auto top = thread.block_index()[1] * tile_side;

      // A plain C++ loop runs while the body is traced, and so is unrolled.
      for (int step = 0; step < tile_side; step += rows_at_once) {
        const auto row = top + y + step;
        const auto column = left + x;
        cells(y + step, x) = sw::where(row < in.extent(0) && column < in.extent(1), in(row, column), 0.F);
      }
      thread.sync_block();
      for (int step = 0; step < tile_side; step += rows_at_once) {
        const auto row = left + y + step;
        const auto column = top + x;
        sw::when(row < out.extent(0) && column < out.extent(1), [&] { out(row, column) = cells(x, y + step); });
      }
    });

/// One block for each tile of the input.
constexpr auto transpose_grid(std::int64_t rows, std::int64_t columns) {
  return sw::grid((columns + tile_side - 1) / tile_side, (rows + tile_side - 1) / tile_side);
}

}  // namespace examples
