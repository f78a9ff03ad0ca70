#include <fmt/format.h>

#include "sweep/kernels/contract.hpp"

namespace sweep {
namespace {

// "16 x 16": trailing extents of 1 are left out.
std::string spelt(Extents shape) {
  if (shape.z != 1) return fmt::format("{} x {} x {}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{} x {}", shape.x, shape.y) : fmt::to_string(shape.x);
}

std::string describe(const Violation& violation, std::string_view detail) {
  using enum Violation::Kind;
  const auto& [kind, asked, limit, axis_number, subject, shape] = violation;
  const char axis = axis_number < 0 ? '?' : "xyz"[axis_number];
  const std::string along = fmt::format("the {}'s {} extent of {}", subject, axis, asked);
  const auto counted = [&, total = asked, which = subject, extents = shape](std::string_view unit) {
    return fmt::format("a {} of {}{} {}", which, extents.x == total ? "" : spelt(extents) + " = ", total, unit);
  };
  switch (kind) {
    case zero_extent:
    case negative_extent: return fmt::format("{} is below the least, {}", along, subject == "cover" ? 0 : 1);
    case product_overflow: return fmt::format("the product of a {} of {} overflows 63 bits", subject, spelt(shape));
    case grid_too_large:
    case block_too_large: return fmt::format("{} exceeds the device's {}", along, limit);
    case too_many_threads: return fmt::format("{} exceeds the device's {}", counted("threads"), limit);
    case block_mismatch: return fmt::format("{} differs from the contract's {}", along, limit);
    case thread_budget: return fmt::format("{} exceeds the contract's {}", counted("threads"), limit);
    case dynamic_shared_out_of_range:
      return fmt::format("{} bytes of dynamic shared memory are outside the contract's {} to {}", asked, shape.x,
                         shape.y);
    case cluster_does_not_divide_grid: return fmt::format("{} is not a multiple of the cluster's {}", along, limit);
    case coordinates_overflow:
      return fmt::format("{} threads along {} exceed the {} of u32_coordinates", asked, axis, limit);
    case needs_gpu: return "a kernel needs a GPU, and this launch is on the host";
    case compute_capability: return fmt::format("it needs sm_{}, and the device is sm_{}", asked, limit);
    case no_cooperative_launch: return "the device has no cooperative launch";
    case no_cluster_launch: return fmt::format("the device, sm_{}, has no cluster launch; that needs sm_90", limit);
    case function_thread_limit: return fmt::format("{} exceeds the compiled function's {}", counted("threads"), limit);
    case shared_overflow:
      return fmt::format("{} static and {} dynamic bytes of shared memory overflow 63 bits", limit, asked);
    case shared_over_portable_limit:
      return fmt::format("{} bytes of shared memory exceed the device's portable limit of {}", asked, limit);
    case shared_over_opt_in_limit:
      return fmt::format("{} bytes of shared memory exceed the device's opt-in limit of {}", asked, limit);
    case cluster_too_large: return fmt::format("{} exceeds the device's {}", counted("blocks"), limit);
    case cluster_mismatch: return fmt::format("{} differs from the {} that is compiled in", along, limit);
    case cluster_not_compiled_in:
      return fmt::format("the contract has a cluster of {}, and the compiled function has none", spelt(shape));
    case cluster_rejected: return fmt::format("the driver rejects {}", counted("blocks"));
    case cluster_not_resident:
      return fmt::format("{} cannot be resident with these threads and this shared memory", counted("blocks"));
    case cooperative_too_large:
      return fmt::format("{} exceeds the {} that a cooperative launch can keep resident", counted("blocks"), limit);
    case other_context:
      return fmt::format(
          "this {} belongs to another context than its GPU's primary one, which sweep and the CUDA runtime use",
          detail);
    case requirement_false: return fmt::format("a requirement is false: {}", detail);
    case requirement_overflow:
      return fmt::format("a requirement's arithmetic overflows or divides by zero: {}", detail);
    case other_device:
    case strided_pointer: break;
  }
  return std::string(detail);
}

}  // namespace

LaunchError::LaunchError(std::string_view kernel, const Violation& violation, std::string_view detail)
    : Error((kernel.empty() ? "" : fmt::format("kernel {:?}: ", kernel)) + describe(violation, detail)),
      violation_(violation) {}

}  // namespace sweep
