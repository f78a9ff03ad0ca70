#pragma once

#include "sweep/device.hpp"
#include "sweep/mpi/ranks.hpp"

namespace sweep {
namespace detail::shards {

inline Device device_at(int place_on_node) {
  if (is_default_device_chosen() || Device::cuda_count() == 0) return default_device();
  return Device::cuda(place_on_node % Device::cuda_count());
}

}  // namespace detail::shards

namespace mpi {

/// The device that a DeviceScope or SWEEP_DEVICE names. Else the ranks of a node take its GPUs in turn, or else the
/// host. All ranks must call it.
inline Device device_for(MPI_Comm communicator) {
  const detail::shards::Ranks ranks(communicator);
  const int place = ranks.own_on_node();
  Device device = Device::host();
  static_cast<void>(ranks.round(0, [&] {
    device = detail::shards::device_at(place);
    return detail::shards::Message();
  }));
  return device;
}

}  // namespace mpi
}  // namespace sweep
