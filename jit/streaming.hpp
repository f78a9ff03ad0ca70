// Runs a pass over host memory in chunks. Each slot has a stream that copies in, uploads, computes, downloads and
// copies out in turn. Only the kernels wait for each other, since each takes up the carries of the one before.
#pragma once

#include "jit/progress.hpp"
#include "jit/run.hpp"
#include "jit/windows.hpp"

namespace sweep::jit {

class Streamer {
 public:
  /// Takes all the memory that the passes need, so that none can run out once something is written.
  Streamer(std::shared_ptr<const Job> job, Submission& submission);
  Streamer(const Streamer&) = delete;
  Streamer& operator=(const Streamer&) = delete;
  ~Streamer();

  /// Whether a buffer stays in host memory, at its address in the workspace.
  [[nodiscard]] bool is_windowed(int buffer) const { return windows_.is_windowed[buffer]; }

  void enqueue(int pass, const Workspace& workspace, const std::shared_ptr<Status>& report);

 private:
  class PassStreamer;

  std::shared_ptr<const Job> job_;
  Submission& submission_;
  Windows windows_;
  std::shared_ptr<ProgressMeter> meter_;
  Memory slots_;
  Memory carries_;  // two sets, which the chunks read and write in turn
  Memory scratch_;
  std::int64_t carry_bytes_ = 0;
};

}  // namespace sweep::jit
