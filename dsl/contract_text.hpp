// A contract as CUDA text.
#pragma once

#include <fmt/format.h>

#include <string>

#include "sweep/kernels/contract.hpp"

namespace sweep::dsl {

/// All of it on one line, with the name escaped. As a comment, it makes the contract a part of the kernel's key.
inline std::string describe(const Contract& contract) {
  const Extents cluster = contract.cluster.value_or(Extents{0, 0, 0});
  const DynamicSharedRange& dynamic = contract.dynamic_shared;
  return fmt::format(
      "kernel {:?}: rank {}, block {} x {} x {}, at most {} threads, {} shared bytes aligned to {}, {} to {} dynamic "
      "aligned to {}, "
      "cluster {} x {} x {}, cooperative {}, from sm_{}, 32-bit coordinates {}",
      contract.name, contract.rank, contract.block.x, contract.block.y, contract.block.z, contract.max_threads,
      contract.shared_bytes, contract.shared_alignment, dynamic.min_bytes, dynamic.max_bytes, dynamic.alignment,
      cluster.x, cluster.y, cluster.z, contract.cooperative, contract.min_sm.number, contract.u32_coordinates);
}

inline std::string launch_bounds(const Contract& contract) {
  return fmt::format(" __launch_bounds__({})", contract.max_threads);
}

inline std::string cluster_dims(const Contract& contract) {
  return contract.cluster ? fmt::format(" __cluster_dims__({}, {}, {})", contract.cluster->x, contract.cluster->y,
                                        contract.cluster->z)
                          : "";
}

}  // namespace sweep::dsl
