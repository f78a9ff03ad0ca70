#include "jit/memory.hpp"

#include <fmt/format.h>
#include <sys/sysinfo.h>

#include <array>
#include <bit>
#include <new>

#include "jit/gpu.hpp"
#include "jit/reaper.hpp"
#include "sweep/detail/region.hpp"
#include "sweep/kernels/contract.hpp"

namespace sweep::jit {
namespace {

constexpr std::align_val_t host_alignment{256};  // as on a GPU

std::byte* allocate_on_gpu(Device device, CUstream stream, std::size_t bytes) {
  const Gpu& gpu = gpu_of(device);
  if (bytes > gpu.memory_bytes) return nullptr;
  const ContextScope scope(gpu.context);
  CUdeviceptr address = 0;
  CUresult result = driver().allocate.unchecked(&address, bytes, gpu.pool, stream);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) {
    reap_all();  // work in flight may hold memory that nobody else wants
    result = driver().allocate.unchecked(&address, bytes, gpu.pool, stream);
  }
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  if (result != CUDA_SUCCESS) throw_driver_error(driver().allocate.name, result);
  return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void FreeMemory::operator()(std::byte* data) const {
  if (device.is_host()) ::operator delete(data, host_alignment);
  else release_on(device, [&] { driver().free(device_address(data), stream); });
}

Memory allocate(Device device, CUstream stream, std::int64_t items, std::size_t item_bytes) {
  if (items == 0) return nullptr;
  if (device.is_host()) detail::require_host_memory(items, item_bytes);
  std::byte* data = nullptr;
  if (std::int64_t bytes = 0; !__builtin_mul_overflow(items, item_bytes, &bytes))
    data = device.is_host() ? static_cast<std::byte*>(::operator new(bytes, host_alignment, std::nothrow))
                            : allocate_on_gpu(device, stream, bytes);
  if (!data) detail::throw_out_of_memory(device, items, item_bytes);
  return Memory(data, {device, stream});
}

Memory allocate_now(Device device, std::int64_t items, std::size_t item_bytes) {
  if (device.is_host()) return allocate(device, nullptr, items, item_bytes);
  const OutsideCapture scope(device);
  Memory memory = allocate(device, gpu_of(device).memory_stream, items, item_bytes);
  driver().synchronize_stream(gpu_of(device).memory_stream);
  return memory;
}

std::shared_ptr<std::byte> allocate_pinned(Device device, std::size_t bytes) {
  constexpr std::size_t least_block = 64;
  constexpr std::size_t least_slab = std::size_t{64} * 1024;
  static auto& pools = *new std::array<FreeList<std::byte*>, 64>;  // by size; never destroyed, like the memory
  const std::size_t block = std::bit_ceil(std::max(bytes, least_block));
  FreeList<std::byte*>& pool = pools[std::countr_zero(block)];
  std::byte* data = pool.take().value_or(nullptr);
  if (!data) {
    const OutsideCapture scope(device);
    const std::size_t slab = std::max(block, least_slab);
    driver().allocate_pinned(reinterpret_cast<void**>(&data), slab,
                             CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
    for (std::size_t offset = block; offset < slab; offset += block) pool.give(data + offset);
  }
  return {data, [&pool](std::byte* freed) { pool.give(freed); }};
}

}  // namespace sweep::jit

namespace sweep::detail {

void require_host_memory(std::int64_t items, std::size_t item_bytes) {
  const auto exceeds = [&](std::uint64_t bytes) { return static_cast<std::uint64_t>(items) > bytes / item_bytes; };
  constexpr std::uint64_t surely_there = 1 << 28;
  struct sysinfo machine{};
  if (exceeds(surely_there) && sysinfo(&machine) == 0 &&
      exceeds((machine.totalram + machine.totalswap) * machine.mem_unit))
    throw_out_of_memory(Device::host(), items, item_bytes);
}

void throw_out_of_memory(Device device, std::int64_t items, std::size_t item_bytes) {
  std::string message = fmt::format("out of memory on {}: {} items need {:.0f} bytes", device.name(), items,
                                    static_cast<double>(items) * static_cast<double>(item_bytes));
  if (!device.is_host()) {
    const jit::ContextScope scope(device);
    std::size_t free = 0;
    std::size_t total = 0;
    jit::driver().memory_info(&free, &total);
    message += fmt::format(", and {} of {} are free", free, total);
  }
  throw OutOfMemory(message);
}

Device device_of_pointer(const void* pointer, std::size_t alignment) {
  if (!pointer) throw Error("a view of one or more items needs a pointer that is not null");
  if (reinterpret_cast<std::uintptr_t>(pointer) % alignment != 0)
    throw Error(fmt::format("a view's pointer {} is not aligned to its element's {} bytes", pointer, alignment));
  const Device device = default_device();
  if (device.is_host() && !jit::driver_is_loaded()) return device;

  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                        CU_POINTER_ATTRIBUTE_IS_MANAGED, CU_POINTER_ATTRIBUTE_CONTEXT};
  unsigned type = 0;
  int ordinal = 0;
  unsigned managed = 0;
  CUcontext context = nullptr;  // stays null for memory from a pool
  std::array<void*, 4> values{&type, &ordinal, &managed, static_cast<void*>(&context)};
  jit::driver().pointer_attributes(attributes.size(), attributes.data(), values.data(), jit::device_address(pointer));
  if (type == CU_MEMORYTYPE_DEVICE && managed == 0) {
    if (context && context != jit::gpu_of(Device::cuda(ordinal)).context)
      throw LaunchError("", {Violation::Kind::other_context}, "pointer");
    return Device::cuda(ordinal);
  }
  if (type == 0 && !device.is_host())
    throw DeviceError(fmt::format("{} cannot read through the pointer {}; pass host data with sweep::from(range)",
                                  device.name(), pointer));
  return device;
}

}  // namespace sweep::detail
