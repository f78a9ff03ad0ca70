#pragma once

#include <string>
#include <sweep/sweep.hpp>
#include <vector>

#include "peers.hpp"

namespace bench {

/// A workload whose inputs are in place, and whose result has been checked against its peer's.
struct Contest {
  Call sweep;            // each starts one run
  Call peer;             // empty where there is none
  std::string mismatch;  // empty if the results agree
  Call prepared{};       // where that has been set up too
  Call verify{};         // for a workload that runs once: throws afterwards if its result is wrong
};

enum class Timing : std::uint8_t {
  events,      // calls only enqueue
  wall_clock,  // calls wait for their work
  once,        // the same, but a call cannot be repeated
};

struct Workload {
  std::string name;
  double least_bytes;  // each input read once, and each output written once; 0 if they are on the host
  std::function<Contest(const sweep::Stream&)> set_up;
  Timing timing = Timing::events;
};

/// Flat pipelines of 2^28 items, and `sum_i32` at smaller sizes, against CUB.
std::vector<Workload> workloads();

/// Scans and reductions along axes and segments.
std::vector<Workload> shape_workloads();

/// Selection, gather and scatter, against CUB and Thrust.
std::vector<Workload> movement_workloads();

/// The pipelines of examples/.
std::vector<Workload> example_workloads();

/// Users' kernels, against the same in CUDA C++.
std::vector<Workload> kernel_workloads();

/// From the host to the host, against copies and Thrust. The largest is there only if the filter names it.
std::vector<Workload> streaming_workloads();

/// Prints the time of a pipeline's first call in new processes, with an empty and a warm disk cache.
void print_first_calls();

/// What each of those processes does.
void print_one_first_call();

}  // namespace bench
