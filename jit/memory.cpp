#include "jit/memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <array>
#include <bit>
#include <new>
#include <utility>

#include "jit/gpu.hpp"
#include "jit/reaper.hpp"
#include "sweep/detail/region.hpp"
#include "sweep/kernels/contract.hpp"
#include "sweep/memory_limit.hpp"

namespace sweep::jit {
namespace {

constexpr std::align_val_t host_alignment{256};  // as on a GPU

bool fits_limit(const Gpu& gpu, std::int64_t bytes) {
  const std::int64_t limit = memory_limit().value_or(INT64_MAX);
  for (std::int64_t used = *gpu.bytes_in_use; bytes <= limit - used;)
    if (gpu.bytes_in_use->compare_exchange_weak(used, used + bytes)) return true;
  return bytes == 0;
}

std::byte* try_allocate(const Gpu& gpu, CUstream stream, std::size_t bytes, std::int64_t counted) {
  if (!fits_limit(gpu, counted)) return nullptr;
  CUdeviceptr address = 0;
  const CUresult result = driver().allocate.unchecked(&address, bytes, gpu.pool, stream);
  if (result == CUDA_SUCCESS) return reinterpret_cast<std::byte*>(address);  // NOLINT(performance-no-int-to-ptr)
  *gpu.bytes_in_use -= counted;
  if (result != CUDA_ERROR_OUT_OF_MEMORY) throw_driver_error(driver().allocate.name, result);
  return nullptr;
}

std::byte* allocate_on_gpu(const FreeMemory& owner, std::size_t bytes) {
  const Gpu& gpu = gpu_of(owner.device);
  if (bytes > gpu.memory_bytes) return nullptr;
  const ContextScope scope(gpu.context);
  if (std::byte* data = try_allocate(gpu, owner.stream, bytes, owner.counted)) return data;
  reap_all();  // work in flight may hold memory that nobody else wants
  return try_allocate(gpu, owner.stream, bytes, owner.counted);
}

}  // namespace

void FreeMemory::operator()(std::byte* data) const {
  if (device.is_host()) return ::operator delete(data, host_alignment);
  release_on(device, [&] {
    *gpu_of(device).bytes_in_use -= counted;
    driver().free(device_address(data), stream);
  });
}

Memory allocate(Device device, CUstream stream, std::int64_t items, std::size_t item_bytes, Limited limited) {
  if (items == 0) return nullptr;
  if (device.is_host()) detail::require_host_memory(items, item_bytes);
  std::int64_t bytes = 0;
  if (__builtin_mul_overflow(items, item_bytes, &bytes)) detail::throw_out_of_memory(device, items, item_bytes);
  const FreeMemory owner{device, stream, limited == Limited::yes ? bytes : 0};
  std::byte* data = device.is_host() ? static_cast<std::byte*>(::operator new(bytes, host_alignment, std::nothrow))
                                     : allocate_on_gpu(owner, bytes);
  if (!data) detail::throw_out_of_memory(device, items, item_bytes);
  return {data, owner};
}

bool is_pinned(const std::byte* data, std::int64_t bytes) {
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                        CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  unsigned type = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array<void*, 3> values{&type, &start, &size};
  driver().pointer_attributes(attributes.size(), attributes.data(), values.data(), device_address(data));
  return type == CU_MEMORYTYPE_HOST && device_address(data) >= start && device_address(data + bytes) <= start + size;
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

Region reserve_host_region(const Shape& shape, std::size_t item_bytes) {
  std::size_t bytes = 0;
  void* data = __builtin_mul_overflow(std::max<std::int64_t>(shape.size(), 1), item_bytes, &bytes)
                   ? MAP_FAILED
                   : mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (data == MAP_FAILED) throw_out_of_memory(Device::host(), shape.size(), item_bytes);
  madvise(data, bytes, MADV_HUGEPAGE);  // a hint, which spares most page faults
  return Region::row_major(data, Device::host(), shape,
                           std::shared_ptr<void>(data, [bytes](void* mapped) { munmap(mapped, bytes); }));
}

void throw_out_of_memory(Device device, std::int64_t items, std::size_t item_bytes) {
  std::string message = fmt::format("out of memory on {}: {} items need {:.0f} bytes", device.name(), items,
                                    static_cast<double>(items) * static_cast<double>(item_bytes));
  if (!device.is_host()) {
    const jit::ContextScope scope(device);
    std::size_t free = 0;
    std::size_t total = 0;
    jit::driver().memory_info(&free, &total);
    const std::int64_t limit = memory_limit().value_or(INT64_MAX);
    const std::int64_t allowed = std::max<std::int64_t>(limit - *jit::gpu_of(device).bytes_in_use, 0);
    message += std::cmp_less(allowed, free) ? fmt::format(", and {} of the memory limit's {} are free", allowed, limit)
                                            : fmt::format(", and {} of {} are free", free, total);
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
