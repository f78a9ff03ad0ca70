#include "jit/kernel_cache.hpp"

#include <xxhash.h>

#include <atomic>

#include "jit/nvrtc.hpp"
#include "jit/once_map.hpp"
#include "sweep/cache.hpp"

namespace sweep {
namespace jit {
namespace {

std::atomic<std::int64_t> compilations;

// Neither cache is ever destroyed: static objects may run pipelines at exit.
const std::string& compiled(const std::string& source, CompileTarget target) {
  static auto& images = *new OnceMap<std::pair<detail::Digest, CompileTarget>, std::string>;
  const XXH128_hash_t hash = XXH3_128bits(source.data(), source.size());
  return images.get({{hash.low64, hash.high64}, target}, [&] {
    ++compilations;
    return run_nvrtc(source, target);
  });
}

CUfunction load(const detail::Kernel& kernel, Device device) {
  const std::string& image = compiled(*kernel.library + kernel.source, target_for(device.limits().architecture));
  CUmodule module = nullptr;
  driver().load_module(&module, image.c_str());
  try {
    CUfunction function = nullptr;
    driver().module_function(&function, module, kernel.name.c_str());
    driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(kernel.shared_bytes));
    return function;
  } catch (...) {
    driver().unload_module.unchecked(module);
    throw;
  }
}

}  // namespace

CUfunction load_kernel(const detail::Kernel& kernel, Device device) {
  static auto& functions = *new OnceMap<std::pair<detail::Digest, int>, CUfunction>;
  return functions.get({kernel.digest, device.ordinal()}, [&] { return load(kernel, device); });
}

}  // namespace jit

CacheStats cache_stats() { return {jit::compilations}; }

std::string detail::compile_to_ptx(const std::string& source, Architecture architecture) {
  return jit::compiled(source, {architecture, jit::CompileTarget::Format::ptx});
}

std::vector<std::byte> detail::compile_to_cubin(const std::string& source, Architecture architecture) {
  const auto bytes = std::as_bytes(std::span(jit::compiled(source, {architecture, jit::CompileTarget::Format::cubin})));
  return {bytes.begin(), bytes.end()};
}

}  // namespace sweep
