#include "jit/gpu.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <limits>
#include <mutex>
#include <vector>

#include "sweep/error.hpp"

namespace sweep::jit {
namespace {

DeviceLimits query_limits(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    driver().device_attribute(&value, which, device);
    return value;
  };
  const Architecture architecture = sm(10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                       attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
  return {
      .architecture = architecture,
      .multiprocessors = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
      .grid = {attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
               attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
      .block = {attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
      .threads_per_block = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
      .threads_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
      .blocks_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
      .registers_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR),

      .shared_bytes_portable = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
      .shared_bytes_opt_in = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
      .shared_bytes_per_multiprocessor = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
      .cooperative_launch = attribute(CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH) != 0,
      // No attribute gives the size. The driver has the last word, for each kernel.
      .cluster_blocks = attribute(CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH) != 0 ? limits_of(architecture).cluster_blocks : 0,
  };
}

// Freed memory stays in the pool, so a repeated call allocates nothing from the driver.
CUmemoryPool create_pool(int ordinal) {
  CUmemPoolProps properties{};
  properties.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  CUmemoryPool pool = nullptr;
  driver().create_pool(&pool, &properties);
  cuuint64_t keep_all = std::numeric_limits<cuuint64_t>::max();
  driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep_all);
  int never = 0;  // an allocation must not make its stream wait for another
  driver().set_pool_attribute(pool, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &never);
  return pool;
}

Gpu open_gpu(int ordinal) {
  CUdevice device = 0;
  driver().device_get(&device, ordinal);
  std::array<char, 256> model{};
  driver().device_name(model.data(), model.size() - 1, device);
  Gpu gpu{model.data(), query_limits(device)};
  if (gpu.limits.architecture < oldest_architecture)
    throw DeviceError(
        fmt::format("cuda:{} ({}) is sm_{}, and sweep needs sm_{} or later; set SWEEP_DEVICE to another GPU or to host",
                    ordinal, gpu.model, gpu.limits.architecture.number, oldest_architecture.number));
  driver().device_memory(&gpu.memory_bytes, device);
  driver().retain_context(&gpu.context, device);
  const ContextScope scope(gpu.context);
  gpu.pool = create_pool(ordinal);
  driver().create_stream(&gpu.memory_stream, CU_STREAM_NON_BLOCKING);
  return gpu;
}

struct Slot {
  std::mutex mutex;
  std::atomic<const Gpu*> gpu;
};

}  // namespace

const Gpu& gpu_of(Device device) {
  if (device.is_host()) throw DeviceError("the host is not a GPU");
  static auto& slots = *new std::vector<Slot>(Device::cuda_count());  // never destroyed: arrays may be freed at exit
  Slot& slot = slots[device.ordinal()];
  if (const Gpu* gpu = slot.gpu.load(std::memory_order_acquire)) return *gpu;
  const std::lock_guard lock(slot.mutex);
  if (!slot.gpu) slot.gpu = new Gpu(open_gpu(device.ordinal()));
  return *slot.gpu;
}

ContextScope::ContextScope(CUcontext context) {
  if (!context) return;
  CUcontext current = nullptr;
  driver().current_context(&current);
  if (current == context) return;
  driver().push_context(context);
  pushed_ = true;
}

ContextScope::~ContextScope() {
  CUcontext popped = nullptr;
  if (pushed_) driver().pop_context.unchecked(&popped);
}

OutsideCapture::OutsideCapture(Device device) : scope_(device), on_gpu_(!device.is_host()) {
  if (on_gpu_) driver().exchange_capture_mode(&mode_);
}

OutsideCapture::~OutsideCapture() {
  if (on_gpu_) driver().exchange_capture_mode.unchecked(&mode_);
}

}  // namespace sweep::jit
