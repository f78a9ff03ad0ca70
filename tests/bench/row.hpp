#pragma once

#include "workload.hpp"

namespace bench {

/// Microseconds for one call; 0 for a side that was not measured.
struct Times {
  double peer = 0;
  double sweep = 0;
  double prepared = 0;
};

/// A workload, and what a run has found out about it.
struct Row {
  Workload workload;
  Times times{};
  Overheads overheads{};
  std::optional<std::string> failure{};

  [[nodiscard]] bool is_measured() const { return !failure && (times.peer > 0 || times.sweep > 0); }
};

}  // namespace bench
