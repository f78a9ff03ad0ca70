#pragma once

#include "jit/memory.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::jit {

using namespace detail;

/// Where one run's buffers are, on the device that runs it.
struct Workspace {
  struct Place {
    std::byte* data = nullptr;
    std::int64_t stride = 1;
  };

  const Job& job;
  std::vector<Place> buffers;
  Status* status = nullptr;

  /// The address of a buffer's item `first`, which is a number or none.
  [[nodiscard]] std::byte* address(int buffer, int first = none) const {
    return buffers[buffer].data + (first == none ? 0 : job.numbers[first]) * job.plan->buffers[buffer].element->size;
  }
};

void run_on_host(const Pass& pass, const Workspace& workspace);

/// Checks a pass's launch and compiles its kernel. A plan does that for all passes before it writes anything.
CUfunction prepare_on_gpu(const Pass& pass, const Job& job, Device device);

void launch_on_gpu(const Pass& pass, CUfunction function, const Workspace& workspace, const Stream& stream);

}  // namespace sweep::jit
