// A pass on a GPU: one checked launch.
#include "jit/run.hpp"

namespace sweep::jit {
namespace {

std::int64_t blocks_of(const Pass& pass, const Job& job) {
  return pass.only_last ? 1 : pass.kernel.tile.tiles_for(job.numbers[pass.bound]);
}

void write_argument(std::byte* field, const KernelArgument& argument, const Workspace& workspace,
                    const std::byte* scratch) {
  switch (argument.kind) {
    case KernelArgument::Kind::address: return write_field(field, workspace.address(argument.index, argument.first));
    case KernelArgument::Kind::stride: return write_field(field, workspace.buffers[argument.index].axes->strides[0]);
    case KernelArgument::Kind::axes: return write_field(field, *workspace.buffers[argument.index].axes);
    case KernelArgument::Kind::number: return write_field(field, workspace.job->numbers[argument.index]);
    case KernelArgument::Kind::scratch: return write_field(field, scratch);
    case KernelArgument::Kind::status: return write_field(field, workspace.status);
    case KernelArgument::Kind::report: return write_field(field, workspace.report);
    case KernelArgument::Kind::parameter:
      std::memcpy(field, &workspace.job->parameters[argument.index], argument.bytes);
  }
}

}  // namespace

CheckedLaunch prepare_on_gpu(const Pass& pass, const Job& job, Device device) {
  const PassKernel& kernel = pass.kernel;
  const Contract contract{.name = kernel.module.entry,
                          .block = {kernel.tile.threads},
                          .max_threads = kernel.tile.threads,
                          .dynamic_shared = {kernel.shared_bytes, kernel.shared_bytes}};
  return {contract, {.counts = {blocks_of(pass, job)}}, kernel.module, device};
}

void launch_on_gpu(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace, Submission& submission) {
  submission.with_scratch(pass.kernel.scratch_bytes(blocks_of(pass, *workspace.job)), [&](const std::byte* scratch) {
    launch.with_fields(
        pass.kernel.module, submission.stream().native_handle(),
        [&](std::byte* field, const KernelArgument& argument) { write_argument(field, argument, workspace, scratch); });
  });
}

}  // namespace sweep::jit
