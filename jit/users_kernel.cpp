// A user's kernel on a stream: the checks of each launch, and its arguments.
#include <fmt/format.h>

#include <algorithm>

#include "jit/gpu.hpp"
#include "jit/launch.hpp"
#include "sweep/detail/kernel_code.hpp"

namespace sweep::detail {

class PreparedKernel {
 public:
  PreparedKernel(const Contract& contract, const LaunchRequest& request, KernelCode code, Device device)
      : name_(contract.name),
        device_(device),
        code_(std::move(code)),
        launch_(contract, request, *code_.module, device) {}

  void enqueue(std::span<const std::byte> packed, std::span<const ArrayArgument> arrays,
               jit::Submission& submission) const {
    check_devices(arrays, submission.device());
    if (launch_.is_empty()) return;
    const jit::ContextScope scope(device_);
    for (std::size_t i = 0; i < arrays.size(); ++i)
      if (arrays[i].region)
        submission.use(*arrays[i].region, arrays[i].item_bytes,
                       code_.parameter_types[i].is_const ? Use::read : Use::update);
    if (code_.module->is_users) launch_users(packed, submission);
    else launch_traced(packed, submission);
  }

 private:
  void check_devices(std::span<const ArrayArgument> arrays, Device stream_device) const {
    const auto refuse = [&](Violation::Kind kind, const std::string& why) { throw LaunchError(name_, {kind}, why); };
    if (stream_device != device_)
      refuse(Violation::Kind::other_device,
             fmt::format("it was prepared for {}, and the stream is on {}", device_.name(), stream_device.name()));
    for (std::size_t i = 0; i < arrays.size(); ++i) {
      const Region* region = arrays[i].region;
      if (!region || region->shape.size() == 0) continue;
      if (region->device != device_)
        refuse(Violation::Kind::other_device,
               fmt::format("argument {} is on {}, and the launch on {}", i + 1, region->device.name(), device_.name()));
      if (code_.module->is_users && !FlatRegion(*region, arrays[i].item_bytes).is_contiguous())
        refuse(
            Violation::Kind::strided_pointer,
            fmt::format("argument {} has strides, and CUDA source gets only its pointer; copy it with sweep::to_array",
                        i + 1));
    }
  }

  void launch_users(std::span<const std::byte> packed, jit::Submission& submission) const {
    boost::container::small_vector<void*, 16> parameters;
    auto* place = const_cast<std::byte*>(packed.data());
    for (const ParameterType& type : code_.parameter_types)
      parameters.push_back(std::exchange(place, place + type.bytes));
    launch_(submission.stream().native_handle(), parameters.data());
  }

  void launch_traced(std::span<const std::byte> packed, jit::Submission& submission) const {
    const Module& module = *code_.module;
    const auto takes = [&](KernelArgument::Kind kind) {
      return std::ranges::count(module.arguments, kind, &KernelArgument::kind) > 0;
    };
    const Status* status = nullptr;
    if (takes(KernelArgument::Kind::report)) {
      const jit::Report report(device_, 0, name_);
      submission.watch(report);
      status = report.status().get();
    }
    submission.with_scratch(
        takes(KernelArgument::Kind::scratch) ? sizeof(std::uint64_t) * ticket_words : 0, [&](const std::byte* scratch) {
          launch_.with_fields(
              module, submission.stream().native_handle(), [&](std::byte* field, const KernelArgument& argument) {
                if (argument.kind == KernelArgument::Kind::report) return jit::write_field(field, status);
                if (argument.kind == KernelArgument::Kind::scratch) return jit::write_field(field, scratch);
                const std::byte* values = argument.index < std::ssize(packed) ? packed.data() : code_.parameters.data();
                std::memcpy(field, values + argument.index, argument.bytes);
              });
        });
  }

  std::string_view name_;  // in the kernel's type
  Device device_;
  KernelCode code_;
  jit::CheckedLaunch launch_;
};

std::shared_ptr<const PreparedKernel> prepare_kernel(const Contract& contract, const LaunchRequest& request,
                                                     KernelCode code, Device device) {
  return std::make_shared<const PreparedKernel>(contract, request, std::move(code), device);
}

void enqueue_kernel(const PreparedKernel& kernel, std::span<const std::byte> packed,
                    std::span<const ArrayArgument> arrays, Context& context) {
  kernel.enqueue(packed, arrays, jit::Submission::of(context));
}

}  // namespace sweep::detail
