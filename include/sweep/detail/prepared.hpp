// The part of `prepare` that needs no types.
#pragma once

#include "sweep/detail/parameter.hpp"
#include "sweep/detail/request.hpp"

namespace sweep::detail {

/// One argument of a call: an array, or a number.
struct CallArgument {
  const Region* region;
  const void* scalar;
  std::size_t item_bytes;
};

struct PreparedJob;  // a job, and where each argument went in it

std::shared_ptr<const PreparedJob> prepare_job(std::shared_ptr<const Job> job, Device device,
                                               std::span<const CallArgument> call, const ScalarReads& reads);

/// The job for another call, or null if its plan would not be right for that call.
std::shared_ptr<const Job> rebind(const PreparedJob& prepared, std::span<const CallArgument> call);

/// Checks the job's launches, and loads its kernels.
void compile(Job& job, Device device);

}  // namespace sweep::detail
