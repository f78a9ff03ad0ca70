// The CUDA driver as a table of functions, loaded on first use, so that a program starts where there is no driver.
#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <atomic>
#include <cstddef>

namespace sweep::jit {

/// Throws the sweep::Error for a failed call.
[[noreturn]] void throw_driver_error(const char* function, CUresult result);

template <class Pointer>
struct DriverFunction;

template <class... Parameters>
struct DriverFunction<CUresult (*)(Parameters...)> {
  const char* name;
  int version;
  CUresult (*unchecked)(Parameters...) = nullptr;

  void operator()(Parameters... arguments) const {
    if (const CUresult result = unchecked(arguments...); result != CUDA_SUCCESS) throw_driver_error(name, result);
  }
};

// Each function is pinned to a version, so that neither a newer driver nor a newer cuda.h changes its signature.
#define SWEEP_DRIVER_FUNCTIONS(X)                                       \
  X(error_name, cuGetErrorName, 6000)                                   \
  X(error_string, cuGetErrorString, 6000)                               \
  X(device_count, cuDeviceGetCount, 2000)                               \
  X(device_get, cuDeviceGet, 2000)                                      \
  X(device_name, cuDeviceGetName, 2000)                                 \
  X(device_attribute, cuDeviceGetAttribute, 2000)                       \
  X(device_memory, cuDeviceTotalMem, 3020)                              \
  X(retain_context, cuDevicePrimaryCtxRetain, 7000)                     \
  X(current_context, cuCtxGetCurrent, 4000)                             \
  X(push_context, cuCtxPushCurrent, 4000)                               \
  X(pop_context, cuCtxPopCurrent, 4000)                                 \
  X(context_device, cuCtxGetDevice, 2000)                               \
  X(synchronize_context, cuCtxSynchronize, 2000)                        \
  X(create_stream, cuStreamCreate, 2000)                                \
  X(destroy_stream, cuStreamDestroy, 4000)                              \
  X(stream_context, cuStreamGetCtx, 9020)                               \
  X(synchronize_stream, cuStreamSynchronize, 2000)                      \
  X(create_pool, cuMemPoolCreate, 11020)                                \
  X(set_pool_attribute, cuMemPoolSetAttribute, 11020)                   \
  X(allocate, cuMemAllocFromPoolAsync, 11020)                           \
  X(free, cuMemFreeAsync, 11020)                                        \
  X(memory_info, cuMemGetInfo, 3020)                                    \
  X(copy, cuMemcpyAsync, 4000)                                          \
  X(fill, cuMemsetD8Async, 3020)                                        \
  X(pointer_attributes, cuPointerGetAttributes, 7000)                   \
  X(load_module, cuModuleLoadData, 2000)                                \
  X(unload_module, cuModuleUnload, 2000)                                \
  X(module_function, cuModuleGetFunction, 2000)                         \
  X(set_function_attribute, cuFuncSetAttribute, 9000)                   \
  X(function_attribute, cuFuncGetAttribute, 2020)                       \
  X(resident_blocks, cuOccupancyMaxActiveBlocksPerMultiprocessor, 6050) \
  X(resident_clusters, cuOccupancyMaxActiveClusters, 11070)             \
  X(launch, cuLaunchKernelEx, 11060)                                    \
  X(launch_host_function, cuLaunchHostFunc, 10000)                      \
  X(allocate_pinned, cuMemHostAlloc, 2020)                              \
  X(create_event, cuEventCreate, 2000)                                  \
  X(record_event, cuEventRecord, 2000)                                  \
  X(query_event, cuEventQuery, 2000)                                    \
  X(synchronize_event, cuEventSynchronize, 2000)                        \
  X(wait_for_event, cuStreamWaitEvent, 3020)                            \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, 10010)    \
  X(begin_capture, cuStreamBeginCapture, 10010)                         \
  X(end_capture, cuStreamEndCapture, 10000)                             \
  X(instantiate_graph, cuGraphInstantiateWithFlags, 11040)              \
  X(destroy_graph, cuGraphDestroy, 10000)                               \
  X(launch_graph, cuGraphLaunch, 10000)                                 \
  X(destroy_instance, cuGraphExecDestroy, 10000)                        \
  X(create_user_object, cuUserObjectCreate, 11030)                      \
  X(retain_user_object, cuGraphRetainUserObject, 11030)

struct Driver {
#define SWEEP_DECLARE(member, function, version) DriverFunction<PFN_##function##_v##version> member{#function, version};
  SWEEP_DRIVER_FUNCTIONS(SWEEP_DECLARE)
#undef SWEEP_DECLARE

  // CUDA 13's headers no longer spell out this version, which is the one that every driver has.
  DriverFunction<CUresult (*)(CUstream, CUstreamCaptureStatus*, cuuint64_t*, CUgraph*, const CUgraphNode**,
                              std::size_t*)>
      capture_info{"cuStreamGetCaptureInfo", 11030};
};

/// Null where there is no driver or no GPU. Throws if a driver is present and fails.
const Driver* find_driver();

/// Whether this process has loaded a working driver, through sweep or otherwise. It loads nothing itself.
bool driver_is_loaded();

/// Throws where there is none.
const Driver& driver();

/// The driver orders a stream's host functions against those who enqueue and who wait. Both sides call this, which
/// states that order in C++'s terms, where ThreadSanitizer can see it.
inline void hand_over_host_memory() {
  static std::atomic<unsigned> turns;
  turns.fetch_add(1, std::memory_order_acq_rel);
}

inline CUdeviceptr device_address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace sweep::jit
