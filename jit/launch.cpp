#include "jit/launch.hpp"

#include "jit/gpu.hpp"
#include "jit/log.hpp"
#include "sweep/detail/kernel_code.hpp"
#include "sweep/kernels/checks.hpp"

namespace sweep::jit {

CheckedLaunch::CheckedLaunch(const Contract& contract, const LaunchRequest& request, const detail::Module& module,
                             Device device)
    : cooperative_(contract.cooperative) {
  const auto require = [&](const Verdict& verdict) { detail::throw_if_broken(contract.name, verdict); };
  require(check_geometry(contract, request));
  if (device.is_host()) require(Violation{Violation::Kind::needs_gpu});
  shape_ = shape_of(contract, request);
  const DeviceLimits& limits = device.limits();
  require(check_device(contract, shape_, limits));
  function_ = &load_function(module, contract, device);
  require(check_function(contract, shape_, limits, function_->facts));
  if (contract.cooperative || contract.cluster)
    require(check_residency(contract, shape_, limits, residency(contract, device)));
}

CUlaunchConfig CheckedLaunch::configuration(CUstream stream) const {
  const auto narrow = [](std::int64_t checked) { return static_cast<unsigned>(checked); };
  const auto& [grid, block, dynamic_bytes, is_empty] = shape_;
  return {narrow(grid.x),
          narrow(grid.y),
          narrow(grid.z),
          narrow(block.x),
          narrow(block.y),
          narrow(block.z),
          narrow(dynamic_bytes + function_->facts.reserved_shared_bytes),
          stream,
          nullptr,
          0};
}

Residency CheckedLaunch::residency(const Contract& contract, Device device) const {
  const OutsideCapture scope(device);
  const CUlaunchConfig config = configuration(nullptr);
  int count = 0;
  if (!contract.cluster) {
    driver().resident_blocks(&count, function_->function, static_cast<int>(shape_.block.product()),
                             config.sharedMemBytes);
    return {count};
  }
  const CUresult result = driver().resident_clusters.unchecked(&count, function_->function, &config);
  if (result == CUDA_ERROR_INVALID_CLUSTER_SIZE || result == CUDA_ERROR_INVALID_VALUE) return {};
  if (result != CUDA_SUCCESS) throw_driver_error(driver().resident_clusters.name, result);
  return {0, count};
}

void CheckedLaunch::operator()(CUstream stream, void** parameters, Start start) const {
  CUlaunchConfig config = configuration(stream);
  CUlaunchAttribute attribute{};
  if (cooperative_) {
    attribute.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attribute.value.cooperative = 1;
  } else if (start == Start::early && function_->written_for >= sm(90)) {
    attribute.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    attribute.value.programmaticStreamSerializationAllowed = 1;
  }
  config.attrs = &attribute;
  config.numAttrs = attribute.id != CU_LAUNCH_ATTRIBUTE_IGNORE ? 1 : 0;
  log("launching {}: grid {} x {} x {}, block {} x {} x {}, {} dynamic shared bytes", function_->entry, config.gridDimX,
      config.gridDimY, config.gridDimZ, config.blockDimX, config.blockDimY, config.blockDimZ, config.sharedMemBytes);
  driver().launch(&config, function_->function, parameters, nullptr);
}

}  // namespace sweep::jit
