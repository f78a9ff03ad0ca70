#include "sweep/device.hpp"

#include <fmt/format.h>

#include <utility>

#include "jit/gpu.hpp"
#include "sweep/detail/environment.hpp"
#include "sweep/error.hpp"

namespace sweep {
namespace {

thread_local std::optional<Device> scoped_device;

Device process_device() {
  constexpr std::string_view prefix = "cuda:";
  const std::string_view name = detail::environment("SWEEP_DEVICE");
  if (name.empty()) return Device::cuda_count() > 0 ? Device::cuda(0) : Device::host();
  if (name == "host") return Device::host();
  if (name.starts_with(prefix))
    if (const std::optional<int> ordinal = detail::whole_number(name.substr(prefix.size())))
      return Device::cuda(*ordinal);
  throw DeviceError(fmt::format("SWEEP_DEVICE is \"{}\"; write host or cuda:N, as in cuda:0", name));
}

}  // namespace

int Device::cuda_count() {
  static const int count = [] {
    int found = 0;
    if (const jit::Driver* driver = jit::find_driver()) driver->device_count(&found);
    return found;
  }();
  return count;
}

Device Device::cuda(int ordinal) {
  if (ordinal >= 0 && ordinal < cuda_count()) return Device(ordinal);
  if (cuda_count() == 0)
    throw DeviceError(fmt::format("there is no cuda:{}: this machine has no NVIDIA driver or no GPU", ordinal));
  throw DeviceError(fmt::format("there is no cuda:{}: the GPUs are cuda:0 to cuda:{}", ordinal, cuda_count() - 1));
}

std::string Device::name() const { return is_host() ? "host" : fmt::format("cuda:{}", ordinal_); }

std::string Device::description() const {
  return is_host() ? name()
                   : fmt::format("{} ({}, sm_{})", name(), jit::gpu_of(*this).model, limits().architecture.number);
}

const DeviceLimits& Device::limits() const { return jit::gpu_of(*this).limits; }

Device default_device() {
  if (scoped_device) return *scoped_device;
  static const Device device = process_device();
  return device;
}

bool detail::is_default_device_chosen() { return scoped_device || !detail::environment("SWEEP_DEVICE").empty(); }

DeviceScope::DeviceScope(Device device) : outer_(std::exchange(scoped_device, device)) {}

DeviceScope::~DeviceScope() { scoped_device = outer_; }

}  // namespace sweep
