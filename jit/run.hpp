#pragma once

#include "jit/launch.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::jit {

using namespace detail;

/// Where one run's buffers are, on the device that runs it.
struct Workspace {
  static constexpr Axes packed{};

  struct Place {
    std::byte* data = nullptr;
    const Axes* axes = &packed;
  };

  const Job* job;
  boost::container::small_vector<Place, 4> buffers;
  Status* status = nullptr;
  Status* report = nullptr;

  /// The address of a buffer's item `first`, which is a number or none.
  [[nodiscard]] std::byte* address(int buffer, int first = none) const {
    return buffers[buffer].data + (first == none ? 0 : job->numbers[first]) * job->plan->buffers[buffer].element->size;
  }
};

void run_on_host(const Pass& pass, const Workspace& workspace);

CheckedLaunch prepare_on_gpu(const Pass& pass, const Job& job, Device device);

void launch_on_gpu(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace, Submission& submission);

}  // namespace sweep::jit
