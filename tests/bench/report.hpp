// A run's figures, for people and for programs.
#pragma once

#include <cstdio>
#include <span>

#include "row.hpp"

namespace bench {

class Report {
 public:
  /// The rows are in the order of their groups. `copy` need not be measured if only the host's rows are.
  Report(const Row& copy, std::span<const Row> rows) : copy_(copy), rows_(rows) {}

  /// The table, and the figures that sum it up.
  void print(std::FILE* out) const;

  /// The copy and each scored row, as a name, a tab and sweep's microseconds.
  void write_times(std::FILE* out) const;

  /// Each measured row as tab-separated values, under a header. chart.py reads this.
  void write_table(std::FILE* out) const;

 private:
  [[nodiscard]] double floor_of(const Row& row) const;
  [[nodiscard]] std::string figures_of(const Row& row) const;
  void print_table(std::FILE* out) const;
  void print_summary(std::FILE* out) const;

  const Row& copy_;
  std::span<const Row> rows_;
};

}  // namespace bench
