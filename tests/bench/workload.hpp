#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <sweep/stream.hpp>
#include <vector>

#include "peers.hpp"

namespace bench {

/// What a pipeline costs besides the time of a warm call.
struct Overheads {
  std::optional<double> first_call_seconds{};  // if that call ran NVRTC
  std::optional<double> scratch_bytes{};       // if it makes one pass over 2^24 items or more, on a GPU
};

/// A workload whose inputs are in place, and whose result has been checked against its peer's.
struct Contest {
  Call sweep;            // each starts one run
  Call peer;             // empty where there is none
  std::string mismatch;  // empty if the results agree
  Overheads overheads{};
  Call prepared{};  // where that has been set up too
  Call verify{};    // for a workload that runs once: throws afterwards if its result is wrong
};

/// The parts of the table, in the order in which they run.
enum class Group : std::uint8_t {
  single_call,  // the peer has a tuned call for it
  pipeline,     // several stages, or an awkward shape
  small_input,
  other,
  host,  // on the host device
};

/// Whether the group's figures are the ones that sum up sweep's speed.
constexpr bool is_scored(Group group) { return group == Group::single_call || group == Group::pipeline; }

enum class Timing : std::uint8_t {
  events,      // calls only enqueue, on a GPU
  wall_clock,  // until a call has returned and the stream is idle
  once,        // the same, but a call cannot be repeated
};

struct Workload {
  std::string name;
  double least_bytes;  // each input read once, and each output written once; 0 if they are on the host
  std::function<Contest(const sweep::Stream&)> set_up;
  Group group = Group::other;
  Timing timing = Timing::events;
};

inline double wall_seconds_of(const Call& call) {
  const auto start = std::chrono::steady_clock::now();
  call();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// A device copy of 1 GiB, which sets every floor. It has only a peer.
Workload copy_workload();

/// Flat pipelines, against CUB on the GPU and loops on the host, and `sum_i32` at smaller sizes.
std::vector<Workload> flat_workloads();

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

}  // namespace bench
