#pragma once

#include "jit/launch.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::jit {

using namespace detail;

/// Where one run's buffers are, on the device that runs it.
struct Workspace {
  const Job* job;
  boost::container::small_vector<std::byte*, 4> buffers;
  Status* status = nullptr;
  Status* report = nullptr;

  [[nodiscard]] std::int64_t value_of(Quantity quantity) const {
    return quantity.on_device ? status->length(quantity.index) : job->numbers[quantity.index];
  }

  /// The address of a buffer's item `first`, which is a number or none.
  [[nodiscard]] std::byte* address(int buffer, int first = none) const {
    return buffers[buffer] + (first == none ? 0 : job->numbers[first]) * job->plan->buffers[buffer].element->size;
  }
};

/// What one launch of a chunked pass gets beside its workspace.
struct ChunkArguments {
  Chunk chunk{};
  std::vector<std::byte*> addresses;  // by a KernelArgument's user; null where it is the buffer's own
};

class ProgressMeter;

/// `meter` may be null.
void run_on_host(const Pass& pass, const Workspace& workspace, ProgressMeter* meter);

CheckedLaunch prepare_on_gpu(const Pass& pass, const Job& job, Device device, std::optional<std::int64_t> items = {});

void launch_on_gpu(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace, Submission& submission);

void launch_chunk(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace,
                  const ChunkArguments& chunk, CUstream stream, const std::byte* scratch, Start start = Start::in_turn);

}  // namespace sweep::jit
