// A pass on a GPU: one checked launch.
#include "jit/run.hpp"
#include "sweep/detail/launch_numbers.hpp"

namespace sweep::jit {
namespace {

void write_axes(std::byte* field, const Axes& axes) {
  for (int axis = 0; axis < axes.rank; ++axis)
    write_field(field + axis * sizeof(AxisStep), AxisStep{Divisor::of(axes.extents[axis]), axes.strides[axis]});
}

void write_argument(std::byte* field, const KernelArgument& argument, const Workspace& workspace,
                    const ChunkArguments& chunk, const std::byte* scratch) {
  switch (argument.kind) {
    case KernelArgument::Kind::address: {
      std::byte* window = argument.user == none || chunk.addresses.empty() ? nullptr : chunk.addresses[argument.user];
      return write_field(field, window ? window : workspace.address(argument.index, argument.first));
    }
    case KernelArgument::Kind::chunk: return write_field(field, chunk.chunk);
    case KernelArgument::Kind::stride: return write_field(field, workspace.job->axes[argument.index].strides[0]);
    case KernelArgument::Kind::axes: return write_axes(field, workspace.job->axes[argument.index]);
    case KernelArgument::Kind::divisor: return write_field(field, Divisor::of(workspace.job->numbers[argument.index]));
    case KernelArgument::Kind::number: return write_field(field, workspace.job->numbers[argument.index]);
    case KernelArgument::Kind::scratch: return write_field(field, scratch);
    case KernelArgument::Kind::status: return write_field(field, workspace.status);
    case KernelArgument::Kind::report: return write_field(field, workspace.report);
    case KernelArgument::Kind::parameter:
      std::memcpy(field, &workspace.job->parameters[argument.index], argument.bytes);
  }
}

}  // namespace

CheckedLaunch prepare_on_gpu(const Pass& pass, const Job& job, Device device, std::optional<std::int64_t> items) {
  const PassKernel& kernel = pass.kernel;
  const Contract contract{.name = kernel.module.entry,
                          .block = {kernel.tile.threads},
                          .max_threads = kernel.tile.threads,
                          .dynamic_shared = {kernel.shared_bytes, kernel.shared_bytes}};
  return {contract, {.counts = {footprint_of(pass, job, items).blocks}}, kernel.module, device};
}

void launch_chunk(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace,
                  const ChunkArguments& chunk, CUstream stream, const std::byte* scratch, Start start) {
  launch.with_fields(
      pass.kernel.module, stream,
      [&](std::byte* field, const KernelArgument& argument) {
        write_argument(field, argument, workspace, chunk, scratch);
      },
      start);
}

void launch_on_gpu(const Pass& pass, const CheckedLaunch& launch, const Workspace& workspace, Submission& submission) {
  // The compiler may move a table's read-only loads above the kernel's wait. Older drivers cannot capture the
  // attribute.
  const Start start = pass.tables.empty() && pass.kind == Pass::Kind::loop && !submission.is_capturing()
                          ? Start::early
                          : Start::in_turn;
  submission.with_scratch(footprint_of(pass, *workspace.job).scratch_bytes, [&](const std::byte* scratch) {
    launch_chunk(pass, launch, workspace, {}, submission.stream().native_handle(), scratch, start);
  });
}

}  // namespace sweep::jit
