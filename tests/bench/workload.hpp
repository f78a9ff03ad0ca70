#pragma once

#include <string>
#include <sweep/sweep.hpp>
#include <vector>

#include "peers.hpp"

namespace bench {

/// A workload whose inputs are on the GPU, and whose result has been checked against its peer's.
struct Contest {
  Call sweep;  // each enqueues one run
  Call peer;
  std::string mismatch;  // empty if the results agree
};

struct Workload {
  std::string name;
  double least_bytes;  // each input read once, and each output written once
  std::function<Contest(const sweep::Stream&)> set_up;
};

std::vector<Workload> workloads();

}  // namespace bench
