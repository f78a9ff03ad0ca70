#include "jit/nvrtc.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "jit/environment.hpp"
#include "jit/shared_library.hpp"
#include "sweep/device.hpp"
#include "sweep/error.hpp"

namespace sweep::jit {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SWEEP_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion)                \
  X(nvrtcGetErrorString)         \
  X(nvrtcGetNumSupportedArchs)   \
  X(nvrtcGetSupportedArchs)      \
  X(nvrtcCreateProgram)          \
  X(nvrtcDestroyProgram)         \
  X(nvrtcCompileProgram)         \
  X(nvrtcGetProgramLogSize)      \
  X(nvrtcGetProgramLog)          \
  X(nvrtcGetPTXSize)             \
  X(nvrtcGetPTX)                 \
  X(nvrtcGetCUBINSize)           \
  X(nvrtcGetCUBIN)

struct Nvrtc {
#define SWEEP_DECLARE(function) decltype(&::function) function = nullptr;
  SWEEP_NVRTC_FUNCTIONS(SWEEP_DECLARE)
#undef SWEEP_DECLARE
  // NOLINTEND(bugprone-macro-parentheses)

  int version = 0;  // 1209 is 12.9
  std::vector<Architecture> architectures;

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) throw CompileError(fmt::format("NVRTC failed with {}", nvrtcGetErrorString(result)));
  }
};

SharedLibrary open_library() {
  const std::string chosen(environment("SWEEP_NVRTC"));
  const std::vector<std::string> names =
      chosen.empty() ? std::vector<std::string>{SWEEP_NVRTC_LIBRARY, "libnvrtc.so.13", "libnvrtc.so.12"}
                     : std::vector{chosen};
  std::vector<std::string> errors;
  for (const std::string& name : names) {
    SharedLibrary library(name);
    if (library) return library;
    errors.push_back(library.error());
  }
  throw CompileError(
      fmt::format("NVRTC is missing; install a CUDA toolkit, or set SWEEP_NVRTC to the path of libnvrtc.so:\n{}",
                  fmt::join(errors, "\n")));
}

// NVRTC opens this library by its bare name, which finds it outside the search path only once it is loaded.
void preload_builtins(const Nvrtc& nvrtc) {
  Dl_info origin{};
  if (dladdr(reinterpret_cast<void*>(nvrtc.nvrtcVersion), &origin) == 0) return;
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", nvrtc.version / 100, nvrtc.version % 100);
  const SharedLibrary builtins(std::filesystem::path(origin.dli_fname).replace_filename(name));
}

Nvrtc load_nvrtc() {
  const SharedLibrary library = open_library();
  Nvrtc nvrtc;
  const auto load = [&]<class Function>(Function& function, const char* name) {
    function = library.find<Function>(name);
    if (!function) throw CompileError(fmt::format("the NVRTC library lacks {}; sweep needs NVRTC 12 or later", name));
  };
#define SWEEP_LOAD(function) load(nvrtc.function, #function);
  SWEEP_NVRTC_FUNCTIONS(SWEEP_LOAD)
#undef SWEEP_LOAD

  int major = 0;
  int minor = 0;
  nvrtc.check(nvrtc.nvrtcVersion(&major, &minor));
  if (major < 12) throw CompileError(fmt::format("NVRTC {}.{} is too old; sweep needs 12 or later", major, minor));
  nvrtc.version = 100 * major + minor;
  preload_builtins(nvrtc);

  int count = 0;
  nvrtc.check(nvrtc.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> numbers(count);
  nvrtc.check(nvrtc.nvrtcGetSupportedArchs(numbers.data()));
  for (const int number : numbers)
    if (sm(number) >= oldest_architecture) nvrtc.architectures.push_back(sm(number));
  return nvrtc;
}

const Nvrtc& nvrtc() {
  static const Nvrtc& loaded = *new Nvrtc(load_nvrtc());  // never destroyed: static objects may compile at exit
  return loaded;
}

std::vector<std::string> options_for(CompileTarget target) {
  std::vector<std::string> options{
      "--std=c++20",
      "--device-as-default-execution-space",  // for generic lambdas
      fmt::format("--gpu-architecture={}_{}", target.format == CompileTarget::Format::ptx ? "compute" : "sm",
                  target.architecture.number),
      // The runs that count and that write a filter's items must round its predicate alike.
      "--fmad=false",
  };
  if (nvrtc().version >= 1204) options.emplace_back("--minimal");
  if (nvrtc().version >= 1209) options.emplace_back("--no-cache");  // its own cache would load the driver
  return options;
}

class Program {
 public:
  explicit Program(const std::string& source) {
    nvrtc().check(nvrtc().nvrtcCreateProgram(&program_, source.c_str(), "sweep.cu", 0, nullptr, nullptr));
  }
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() { destroy_(&program_); }

  nvrtcResult compile(const std::vector<std::string>& options) {
    std::vector<const char*> pointers(options.size());
    std::ranges::transform(options, pointers.begin(), &std::string::c_str);
    return nvrtc().nvrtcCompileProgram(program_, static_cast<int>(pointers.size()), pointers.data());
  }

  [[nodiscard]] std::string log() const { return text(nvrtc().nvrtcGetProgramLogSize, nvrtc().nvrtcGetProgramLog); }
  [[nodiscard]] std::string ptx() const { return text(nvrtc().nvrtcGetPTXSize, nvrtc().nvrtcGetPTX); }
  [[nodiscard]] std::string cubin() const { return bytes(nvrtc().nvrtcGetCUBINSize, nvrtc().nvrtcGetCUBIN); }

 private:
  [[nodiscard]] std::string bytes(auto get_size, auto get) const {
    std::size_t size = 0;
    nvrtc().check(get_size(program_, &size));
    std::string content(size, '\0');
    nvrtc().check(get(program_, content.data()));
    return content;
  }

  [[nodiscard]] std::string text(auto get_size, auto get) const {
    std::string content = bytes(get_size, get);
    return content.erase(std::min(content.find('\0'), content.size()));
  }

  nvrtcProgram program_ = nullptr;
  decltype(Nvrtc::nvrtcDestroyProgram) destroy_ = nvrtc().nvrtcDestroyProgram;
};

}  // namespace

std::string run_nvrtc(const std::string& source, CompileTarget target) {
  if (std::ranges::count(nvrtc().architectures, target.architecture) == 0)
    throw CompileError(fmt::format("sweep compiles with this NVRTC for sm_{} to sm_{}, and sm_{} is not among them",
                                   nvrtc().architectures.front().number, nvrtc().architectures.back().number,
                                   target.architecture.number));
  Program program(source);
  if (const nvrtcResult result = program.compile(options_for(target)); result != NVRTC_SUCCESS)
    throw CompileError(fmt::format("NVRTC failed with {}:\n{}", nvrtc().nvrtcGetErrorString(result), program.log()));
  return target.format == CompileTarget::Format::ptx ? program.ptx() : program.cubin();
}

CompileTarget target_for(Architecture gpu) {
  if (const std::string_view forced = environment("SWEEP_PTX"); !forced.empty()) {
    const std::optional<int> number = whole_number(forced);
    if (!number || sm(*number) > gpu)
      throw CompileError(
          fmt::format("SWEEP_PTX is \"{}\"; write an architecture up to the GPU's {}, as in 80", forced, gpu.number));
    return {sm(*number), CompileTarget::Format::ptx};
  }
  const Architecture known = *std::prev(std::ranges::upper_bound(nvrtc().architectures, gpu));
  return {known, known == gpu ? CompileTarget::Format::cubin : CompileTarget::Format::ptx};
}

}  // namespace sweep::jit

namespace sweep {

std::vector<Architecture> supported_architectures() { return jit::nvrtc().architectures; }

}  // namespace sweep
