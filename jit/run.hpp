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

void run_on_host(const Pass& pass, const Workspace& workspace);

CheckedLaunch prepare_on_gpu(const Pass& pass, const Job& job, Device device);

void launch_on_gpu(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace, Submission& submission);

}  // namespace sweep::jit
