#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/limits.hpp"

namespace sweep {

/// Where work runs and data lives: the host, or one GPU.
class Device {
 public:
  static constexpr Device host() { return Device(-1); }

  /// Throws a DeviceError if there is no such GPU.
  static Device cuda(int ordinal);

  /// Zero where there is no driver. Throws if a driver is present and fails.
  static int cuda_count();

  [[nodiscard]] constexpr bool is_host() const { return ordinal_ < 0; }
  [[nodiscard]] constexpr int ordinal() const { return ordinal_; }

  /// "host" or "cuda:0", as SWEEP_DEVICE spells it.
  [[nodiscard]] std::string name() const;

  /// The name, and a GPU's model: "cuda:0 (NVIDIA H100 80GB HBM3, sm_90)".
  [[nodiscard]] std::string description() const;

  /// Throws on the host, which launches no kernels.
  [[nodiscard]] const DeviceLimits& limits() const;

  /// Waits for all work on the device. Errors stay with their futures and streams.
  void synchronize() const;

  constexpr bool operator==(const Device&) const = default;

 private:
  constexpr explicit Device(int ordinal) : ordinal_(ordinal) {}

  int ordinal_;
};

/// The innermost DeviceScope's device; else SWEEP_DEVICE; else the first GPU; else the host.
Device default_device();

namespace detail {

/// Whether a DeviceScope or SWEEP_DEVICE names the default device.
bool is_default_device_chosen();

}  // namespace detail

/// The architectures that the NVRTC in use compiles for, from sm_75 up.
std::vector<Architecture> supported_architectures();

/// Sets this thread's default device while it lives.
class DeviceScope {
 public:
  [[nodiscard]] explicit DeviceScope(Device device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  std::optional<Device> outer_;
};

}  // namespace sweep
