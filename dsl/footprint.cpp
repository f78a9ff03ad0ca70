#include <algorithm>

#include "sweep/detail/launch_numbers.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::detail {
namespace {

// At least one, since even a pass of no items may have lengths to check.
std::int64_t parts_of(std::int64_t length, std::int64_t part) { return length > 0 ? (length - 1) / part + 1 : 1; }

// Every block checks a share of the offsets, so there are enough blocks for those too.
std::int64_t blocks_for_offsets(const Pass& pass, const Job& job) {
  constexpr std::int64_t offsets_per_thread = 32;
  std::int64_t most = 0;
  for (const Step& step : pass.steps)
    if (step.kind == Step::Kind::marks) most = std::max(most, job.numbers[job.plan->buffers[step.buffer].capacity]);
  return parts_of(most, offsets_per_thread * pass.kernel.tile.threads);
}

std::int64_t blocks_of(const Pass& pass, const Job& job, std::int64_t length) {
  const PassKernel& kernel = pass.kernel;

  const auto number = [&](int line, int Line::* which) { return job.numbers[job.plan->lines[line].*which]; };
  switch (kernel.schedule) {
    case Schedule::whole_rows:
      return parts_of(length, span_of_rows(kernel.tile.size(), number(kernel.line, &Line::period), kernel.rows));
    case Schedule::matrix: {
      const std::int64_t width = number(pass.down, &Line::stride);
      return parts_of(length / width, kernel.rows) * parts_of(width, kernel.columns);
    }
    case Schedule::columns: {
      const std::int64_t lanes = kernel.lanes > 0 ? kernel.lanes : number(pass.down, &Line::stride) / kernel.columns;
      return parts_of(length / number(pass.down, &Line::period) * lanes, kernel.tile.threads);
    }
    default:
      return pass.only_last
                 ? 1
                 : std::max(parts_of(length, kernel.tile.size()), pass.chunked ? 1 : blocks_for_offsets(pass, job));
  }
}

}  // namespace

Footprint footprint_of(const Pass& pass, const Job& job, std::optional<std::int64_t> items) {
  const std::int64_t blocks = blocks_of(pass, job, items.value_or(job.numbers[pass.bound]));
  const PassKernel& kernel = pass.kernel;
  // A lone tile, and tiles without carries, wait for no other.
  if (blocks == 1 || kernel.carry_words == 0) return {blocks, 0};
  const bool is_one_band = kernel.schedule == Schedule::matrix && !kernel.looks_left &&
                           job.numbers[pass.bound] / job.numbers[job.plan->lines[pass.down].stride] <= kernel.rows;
  const std::uint64_t slots = kernel.schedule == Schedule::flat ? tree_nodes(blocks) : is_one_band ? 0 : blocks;
  return {blocks, 8 * (ticket_words + slots * kernel.carry_words)};
}

}  // namespace sweep::detail
