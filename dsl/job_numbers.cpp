#include "dsl/job_numbers.hpp"

#include <algorithm>
#include <bit>

namespace sweep::dsl {
namespace {

std::uint64_t size_class(std::int64_t value) {
  return value == 0 ? 0 : std::bit_ceil(static_cast<std::uint64_t>(value));
}

Measure measure(std::int64_t value) {
  constexpr std::int64_t largest_factor = 1 << 16;
  constexpr std::int64_t largest = std::int64_t{1} << 62;
  return {value <= Measure::exact_up_to ? value : static_cast<std::int64_t>(size_class(std::min(value, largest))),
          std::min(value & -value, largest_factor)};
}

Access strided_access(const Axes& axes, std::intptr_t start, std::int64_t item_bytes, bool repeats) {
  const int last = axes.rank - 1;
  if (last == 0) return Access::strided;
  if (axes.strides[last] == 0) return axes.extents[last] % most_columns == 0 ? Access::repeated : Access::scattered;
  if (axes.strides[last] != 1) return axes.strides[last - 1] == 1 && !repeats ? Access::transposed : Access::scattered;
  std::int64_t bits = start | axes.extents[last] * item_bytes;
  for (int axis = 0; axis < last; ++axis) bits |= axes.strides[axis] * item_bytes;
  return bits % vector_bytes == 0 ? Access::aligned_rows : Access::scattered;
}

}  // namespace

JobNumbers::JobNumbers(Graph& graph, Job& job, bool on_gpu) : graph_(graph), job_(job), on_gpu_(on_gpu) {}

int JobNumbers::number(std::int64_t value) {
  job_.numbers.push_back(value);
  graph_.size_classes.push_back(0);
  return static_cast<int>(job_.numbers.size()) - 1;
}

int JobNumbers::length(std::int64_t value) {
  for (const int known : lengths_)
    if (job_.numbers[known] == value) return known;
  lengths_.push_back(number(value));
  graph_.size_classes.back() = size_class(value);
  return lengths_.back();
}

int JobNumbers::line(Along along, std::int64_t items) {
  if (along.extent == items) return none;
  const bool repeats = along.period() != items;
  for (int known = 0; const Line& line : graph_.lines) {
    if (job_.numbers[line.stride] == along.stride && job_.numbers[line.extent] == along.extent &&
        line.repeats == repeats)
      return known;
    ++known;
  }
  graph_.lines.push_back({number(along.stride), number(along.extent), number(along.period()), measure(along.stride),
                          measure(along.extent), repeats});
  return static_cast<int>(graph_.lines.size()) - 1;
}

Addressing JobNumbers::addressing(const Axes& axes, std::intptr_t start, std::int64_t item_bytes) {
  if (axes.is_contiguous()) return {start % vector_bytes == 0 || !on_gpu_ ? Access::aligned : Access::contiguous};
  Addressing found{.rank = axes.rank, .axes = static_cast<int>(job_.axes.size())};
  job_.axes.push_back(axes);
  found.repeats = std::ranges::count(std::span(axes.strides).first(axes.rank), 0) > 0;
  found.long_runs = axes.rank > 1 && axes.strides[axes.rank - 1] == 0 && axes.extents[axes.rank - 1] >= long_run;
  found.access = strided_access(axes, start, item_bytes, found.repeats);
  if (found.access == Access::transposed) {
    std::int64_t rows = 1;
    for (int axis = 0; axis < axes.rank - 1; ++axis) rows *= axes.extents[axis];
    Along down;
    down.stride = axes.extents[axes.rank - 1];
    down.extent = rows;
    found.row = line(down, down.period());
  }
  return found;
}

void JobNumbers::relate_lines() {
  const int related = std::min(static_cast<int>(graph_.lines.size()), 64);
  if (related == 0) return;
  for (Line& row : graph_.lines)
    for (int k = 0; row.is_row() && k < related; ++k) {
      const std::int64_t width = job_.numbers[graph_.lines[k].stride];
      row.divides |= std::uint64_t{width % job_.numbers[row.period] == 0} << k;
      row.equals |= std::uint64_t{width == job_.numbers[row.period]} << k;
    }
  for (Vertex& vertex : graph_.vertices) find_even_lines(vertex.addressing);
  for (GraphOutput& output : graph_.outputs) find_even_lines(output.addressing);
}

// Items lie evenly along a line unless one of their axes ends within it.
void JobNumbers::find_even_lines(Addressing& addressing) const {
  for (std::size_t k = 0; k < std::min<std::size_t>(graph_.lines.size(), 64); ++k) {
    const Line& line = graph_.lines[k];
    bool even = true;
    std::int64_t inner = 1;
    for (int axis = addressing.rank - 1; axis > 0; --axis) {
      inner *= job_.axes[addressing.axes].extents[axis];
      even &= job_.numbers[line.stride] % inner == 0 || inner % job_.numbers[line.period] == 0;
    }
    addressing.even |= std::uint64_t{even} << k;
  }
}

}  // namespace sweep::dsl
