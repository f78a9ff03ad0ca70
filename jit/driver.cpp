#include "jit/driver.hpp"

#include <fmt/format.h>

#include <optional>

#include "jit/shared_library.hpp"
#include "sweep/error.hpp"

namespace sweep::jit {
namespace {

constexpr const char* driver_library = "libcuda.so.1";

std::string describe(const Driver& table, const char* function, CUresult result) {
  const char* name = "an unknown error";
  const char* text = "";
  if (table.error_name.unchecked(result, &name) != CUDA_SUCCESS ||
      table.error_string.unchecked(result, &text) != CUDA_SUCCESS)
    return fmt::format("{} failed with error {}", function, static_cast<int>(result));
  return fmt::format("{} failed with {}: {}", function, name, text);
}

std::optional<Driver> load_driver() {
  const SharedLibrary library(driver_library);
  if (!library) return std::nullopt;
  const auto initialise = library.find<PFN_cuInit_v2000>("cuInit");
  const CUresult started = initialise ? initialise(0) : CUDA_ERROR_NOT_FOUND;
  if (started == CUDA_ERROR_STUB_LIBRARY || started == CUDA_ERROR_NO_DEVICE) return std::nullopt;

  const auto find = library.find<PFN_cuGetProcAddress_v12000>("cuGetProcAddress_v2");
  if (!find) throw DeviceError("the NVIDIA driver is too old: sweep needs one for CUDA 12 or later");
  Driver table;
  const auto load = [&](auto& function) {
    void* address = nullptr;
    const CUresult result = find(function.name, &address, function.version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
    if (result != CUDA_SUCCESS || !address)
      throw DeviceError(
          fmt::format("the NVIDIA driver lacks {} (cuInit gave {})", function.name, static_cast<int>(started)));
    function.unchecked = reinterpret_cast<decltype(function.unchecked)>(address);
  };
#define SWEEP_LOAD(member, function, version) load(table.member);
  SWEEP_DRIVER_FUNCTIONS(SWEEP_LOAD)
#undef SWEEP_LOAD
  load(table.capture_info);
  if (started != CUDA_SUCCESS)
    throw DeviceError(describe(table, "cuInit", started) + "; set SWEEP_DEVICE=host to run without the GPU");
  return table;
}

}  // namespace

const Driver* find_driver() {
  static const std::optional<Driver> table = load_driver();
  return table ? &*table : nullptr;
}

bool driver_is_loaded() {
  if (!SharedLibrary(driver_library, RTLD_NOLOAD)) return false;
  try {
    return find_driver() != nullptr;
  } catch (const DeviceError&) {
    return false;
  }
}

const Driver& driver() {
  const Driver* table = find_driver();
  if (!table) throw DeviceError("this machine has no NVIDIA driver or no GPU");
  return *table;
}

void throw_driver_error(const char* function, CUresult result) {
  const std::string message = describe(driver(), function, result);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw DeviceError(message);
}

}  // namespace sweep::jit
