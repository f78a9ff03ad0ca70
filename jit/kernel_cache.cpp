// From CUDA text to a loaded function: this process's memory first, then the disk, then NVRTC.
#include "jit/kernel_cache.hpp"

#include <atomic>
#include <chrono>
#include <span>

#include "jit/disk_cache.hpp"
#include "jit/gpu.hpp"
#include "jit/log.hpp"
#include "jit/nvrtc.hpp"
#include "jit/once_map.hpp"
#include "sweep/cache.hpp"
#include "sweep/kernels/checks.hpp"

namespace sweep {
namespace jit {
namespace {

using detail::Module;

std::atomic<std::int64_t> compilations;
std::atomic<std::int64_t> memory_hits;
std::atomic<std::int64_t> disk_hits;

// The key covers the toolkit's headers through NVRTC's build, and cannot see into any other.
bool includes_own_headers(const Module& module) {
  constexpr std::string_view directive = "include";
  const std::string_view text = module.is_users ? std::string_view(module.source) : "";
  for (std::size_t at = text.find(directive); at != std::string_view::npos; at = text.find(directive, at + 1)) {
    if (text[text.find_last_not_of(" \t", at - 1)] != '#') continue;
    const std::string_view header = text.substr(text.find_first_not_of(" \t", at + directive.size()));
    if (!header.starts_with('<') || header.starts_with("</") || header.starts_with("<.")) return true;
  }
  return false;
}

Image from_disk_or_nvrtc(const Module& module, const Compilation& compilation, const detail::Digest& key) {
  const std::string_view name = module.entry.empty() ? "a pipeline" : std::string_view(module.entry);
  const std::optional<DiskCache> disk = includes_own_headers(module) ? std::nullopt : DiskCache::from_environment();
  if (const std::optional<std::string> stored = disk ? disk->load(key) : std::nullopt) {
    ++disk_hits;
    log("found {} for sm_{} on disk", name, compilation.architecture.number);
    const std::size_t line_end = stored->find('\n');
    return {stored->substr(0, line_end), stored->substr(line_end + 1)};
  }
  ++compilations;
  const auto start = std::chrono::steady_clock::now();
  Image image = run_nvrtc(compilation);
  log("compiled {} for sm_{} in {:.0f} ms", name, compilation.architecture.number,
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  if (disk) disk->store(key, image.lowered_entry + '\n' + image.bytes);
  return image;
}

// Neither map is ever destroyed: static objects may run pipelines at exit.
template <class Key, class Value, class Make>
const Value& remembered(const Key& key, const Make& make) {
  static auto& known = *new OnceMap<Key, Value>;
  bool made = false;
  const Value& value = known.get(key, [&] { return made = true, make(); });
  if (!made) memory_hits.fetch_add(1, std::memory_order_relaxed);
  return value;
}

const Image& compiled(const Module& module, Architecture architecture, bool as_ptx) {
  const Compilation compilation{module.text(), module.is_users ? module.entry : "", architecture, as_ptx};
  const detail::Digest key = digest_of(settings_of(compilation) + compilation.source);
  return remembered<detail::Digest, Image>(key, [&] { return from_disk_or_nvrtc(module, compilation, key); });
}

const Image& compiled_for(const Module& module, Architecture gpu) {
  const std::string_view forced = detail::environment("SWEEP_PTX");
  if (forced.empty()) return compiled(module, gpu, false);
  const std::optional<int> number = detail::whole_number(forced);
  if (!number || sm(*number) > gpu)
    throw CompileError(
        fmt::format("SWEEP_PTX is \"{}\"; write an architecture up to the GPU's {}, as in 80", forced, gpu.number));
  return compiled(module, sm(*number), true);
}

FunctionFacts facts_of(CUfunction function, const Module& module, const DeviceLimits& limits) {
  const auto attribute = [&](CUfunction_attribute which) {
    int value = 0;
    driver().function_attribute(&value, which, function);
    return value;
  };
  FunctionFacts facts{attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
                      attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), module.reserved_shared_bytes};
  if (limits.cluster_blocks > 0 && attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) > 0)
    facts.cluster = {attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                     attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                     attribute(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  return facts;
}

LoadedFunction load(const Module& module, const Contract& contract, Device device) {
  const DeviceLimits& limits = device.limits();
  const Image& image = compiled_for(module, limits.architecture);
  const OutsideCapture scope(device);
  CUmodule loaded = nullptr;
  driver().load_module(&loaded, image.bytes.c_str());
  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> unless_failed(loaded, driver().unload_module.unchecked);

  CUfunction function = nullptr;
  driver().module_function(&function, loaded, (module.is_users ? image.lowered_entry : module.entry).c_str());
  const FunctionFacts facts = facts_of(function, module, limits);
  const std::int64_t dynamic_bytes = facts.reserved_shared_bytes + contract.dynamic_shared.max_bytes;
  if (!check_shared_bytes(facts.static_shared_bytes, dynamic_bytes, limits))
    driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    static_cast<int>(dynamic_bytes));
  if (constexpr int portable_cluster = 8; contract.cluster && contract.cluster->product() > portable_cluster)
    driver().set_function_attribute(function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);

  int written_for = 0;
  driver().function_attribute(&written_for, CU_FUNC_ATTRIBUTE_PTX_VERSION, function);
  [[maybe_unused]] CUmodule until_exit = unless_failed.release();
  return {function, facts, module.entry, sm(written_for)};
}

}  // namespace

const LoadedFunction& load_function(const Module& module, const Contract& contract, Device device) {
  return remembered<std::pair<detail::Digest, int>, LoadedFunction>({module.digest, device.ordinal()},
                                                                    [&] { return load(module, contract, device); });
}

}  // namespace jit

CacheStats cache_stats() { return {jit::compilations, jit::memory_hits + jit::disk_hits, jit::disk_hits}; }

std::string detail::compile_to_ptx(const Module& module, Architecture architecture) {
  return jit::compiled(module, architecture, true).bytes;
}

std::vector<std::byte> detail::compile_to_cubin(const Module& module, Architecture architecture) {
  const std::string& image = jit::compiled(module, architecture, false).bytes;
  if (!image.starts_with("\177ELF")) jit::throw_unknown_architecture(architecture);
  const auto bytes = std::as_bytes(std::span(image));
  return {bytes.begin(), bytes.end()};
}

}  // namespace sweep
