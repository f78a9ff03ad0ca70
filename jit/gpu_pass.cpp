// A pass on a GPU: one checked launch.
#include <boost/container/small_vector.hpp>
#include <cstring>

#include "jit/kernel_cache.hpp"
#include "jit/run.hpp"
#include "jit/stream_state.hpp"

namespace sweep::jit {
namespace {

std::int64_t blocks_of(const Pass& pass, const Job& job) {
  return pass.only_last ? 1 : pass.kernel.tile.tiles_for(job.numbers[pass.bound]);
}

void write_argument(std::byte* field, const KernelArgument& argument, const Workspace& workspace,
                    const std::byte* scratch) {
  const auto set = [&](auto value) { std::memcpy(field, static_cast<const void*>(&value), sizeof(std::int64_t)); };
  switch (argument.kind) {
    case KernelArgument::Kind::address: set(workspace.address(argument.index, argument.first)); break;
    case KernelArgument::Kind::stride: set(workspace.buffers[argument.index].stride); break;
    case KernelArgument::Kind::number: set(workspace.job.numbers[argument.index]); break;
    case KernelArgument::Kind::parameter:
      std::memcpy(field, &workspace.job.parameters[argument.index], argument.bytes);
      break;
    case KernelArgument::Kind::scratch: set(scratch); break;
    case KernelArgument::Kind::status: set(workspace.status); break;
  }
}

}  // namespace

CUfunction prepare_on_gpu(const Pass& pass, const Job& job, Device device) {
  const Kernel& kernel = pass.kernel;
  const Contract contract{kernel.name, kernel.tile.threads, kernel.shared_bytes};
  if (const auto violation = check_launch(contract, blocks_of(pass, job), device.limits()))
    throw LaunchError(kernel.name, *violation);
  return load_kernel(kernel, device);
}

void launch_on_gpu(const Pass& pass, CUfunction function, const Workspace& workspace, const Stream& stream) {
  const Kernel& kernel = pass.kernel;
  const auto blocks = static_cast<unsigned>(blocks_of(pass, workspace.job));
  stream.state().with_scratch(kernel.scratch_bytes(blocks), [&](const std::byte* scratch) {
    boost::container::small_vector<std::byte, 256> arguments(kernel.argument_bytes);
    for (const KernelArgument& argument : kernel.arguments)
      write_argument(&arguments[argument.offset], argument, workspace, scratch);
    void* pointer = arguments.data();
    driver().launch(function, blocks, 1, 1, kernel.tile.threads, 1, 1, static_cast<unsigned>(kernel.shared_bytes),
                    stream.native_handle(), &pointer, nullptr);
  });
}

}  // namespace sweep::jit
