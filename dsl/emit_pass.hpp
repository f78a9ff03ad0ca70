// A pass as a CUDA kernel, and what the emitters of all schedules share.
#pragma once

#include "dsl/pass_arguments.hpp"

namespace sweep::dsl {

struct PassTask {
  const Graph& graph;
  const Plan& plan;
  const Pass& pass;
  int number;  // from 1
  std::span<const TileShape> tiles;
  const DeviceLimits& gpu;
};

/// How many tiles a multiprocessor holds, if each thread takes that many registers. At least 1.
int resident_tiles(const DeviceLimits& gpu, int threads, std::int64_t shared_bytes, std::int64_t registers);

/// The tiles that make up a distance of `bytes_each` for each multiprocessor.
int tiles_ahead(const DeviceLimits& gpu, std::int64_t bytes_each, std::int64_t tile_bytes);

/// The most shared memory with which a multiprocessor still holds that many tiles.
std::int64_t shared_bytes_of_each(const DeviceLimits& gpu, int tiles);

/// Picks the schedule.
PassKernel emit_pass(const PassTask& task);

PassKernel emit_flat(const PassTask& task);
PassKernel emit_matrix(const PassTask& task);
PassKernel emit_digits(const PassTask& task);

/// One kernel's text, from its first line to its module.
struct KernelText {
  explicit KernelText(const PassTask& given);

  /// Opens the kernel, and declares `length`.
  void begin(int resident_tiles);
  PassKernel finish() &&;

  const PassTask& task;
  Declarations declarations;
  PassArguments arguments;
  Lines lines;
  PassKernel kernel;
};

}  // namespace sweep::dsl
