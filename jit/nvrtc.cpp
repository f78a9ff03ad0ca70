#include "jit/nvrtc.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "jit/shared_library.hpp"
#include "sweep/detail/environment.hpp"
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
  X(nvrtcAddNameExpression)      \
  X(nvrtcGetLoweredName)         \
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

std::vector<std::string> library_names() {
  const std::string chosen(detail::environment("SWEEP_NVRTC"));
  if (!chosen.empty()) return {chosen};
  return {SWEEP_NVRTC_LIBRARY, "libnvrtc.so.13", "libnvrtc.so.12"};
}

SharedLibrary open_library() {
  std::vector<std::string> errors;
  for (const std::string& name : library_names()) {
    SharedLibrary library(name);
    if (library) return library;
    errors.push_back(library.error());
  }
  throw CompileError(
      fmt::format("NVRTC is missing; install a CUDA toolkit, or set SWEEP_NVRTC to the path of libnvrtc.so:\n{}",
                  fmt::join(errors, "\n")));
}

std::filesystem::path file_of(const Nvrtc& nvrtc) {
  Dl_info origin{};
  return dladdr(reinterpret_cast<void*>(nvrtc.nvrtcVersion), &origin) != 0 ? origin.dli_fname : "";
}

// NVRTC opens this library by its bare name, which finds it outside the search path only once it is loaded.
void preload_builtins(const Nvrtc& nvrtc) {
  const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", nvrtc.version / 100, nvrtc.version % 100);
  const SharedLibrary builtins(file_of(nvrtc).replace_filename(name));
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

// The options that do not depend on NVRTC's version.
std::vector<std::string> options_for(const Compilation& compilation) {
  std::vector<std::string> options{"--std=c++20", "--device-as-default-execution-space"};
  if (compilation.users_entry.empty()) options.emplace_back("--fmad=false");  // a filter's runs must round alike
  else options.insert(options.end(), {"-I" SWEEP_CUDA_INCLUDE_DIR, "-I" SWEEP_CUDA_INCLUDE_DIR "/cccl"});
  return options;
}

std::string build_identity() {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path file = library_names().front();
  if (!file.is_absolute() || !fs::exists(file, error)) file = file_of(nvrtc());
  return fmt::format("{} of {} bytes, written at {}", fs::canonical(file, error).string(), fs::file_size(file, error),
                     fs::last_write_time(file, error).time_since_epoch().count());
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

  void ask_for_name(const std::string& expression) {
    nvrtc().check(nvrtc().nvrtcAddNameExpression(program_, expression.c_str()));
  }

  [[nodiscard]] std::string lowered_name(const std::string& expression) const {
    const char* name = nullptr;
    nvrtc().check(nvrtc().nvrtcGetLoweredName(program_, expression.c_str(), &name));
    return name;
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

void throw_unknown_architecture(Architecture architecture) {
  std::vector<int> numbers(nvrtc().architectures.size());
  std::ranges::transform(nvrtc().architectures, numbers.begin(), &Architecture::number);
  throw CompileError(fmt::format("sweep cannot compile for sm_{} with this NVRTC; it can for {}", architecture.number,
                                 fmt::join(numbers, ", ")));
}

std::string settings_of(const Compilation& compilation) {
  static const std::string& build = *new std::string(build_identity());
  return fmt::format("{}\n{}\n{} {} {}\n", build, fmt::join(options_for(compilation), " "),
                     compilation.architecture.number, compilation.as_ptx, compilation.users_entry);
}

Image run_nvrtc(const Compilation& compilation) {
  const auto newer = std::ranges::upper_bound(nvrtc().architectures, compilation.architecture);
  if (newer == nvrtc().architectures.begin() || (compilation.as_ptx && newer[-1] != compilation.architecture))
    throw_unknown_architecture(compilation.architecture);
  const bool as_ptx = compilation.as_ptx || newer[-1] != compilation.architecture;
  const bool is_users = !compilation.users_entry.empty();

  std::vector<std::string> options = options_for(compilation);
  options.push_back(fmt::format("--gpu-architecture={}_{}", as_ptx ? "compute" : "sm", newer[-1].number));
  if (nvrtc().version >= 1204 && !is_users) options.emplace_back("--minimal");
  if (nvrtc().version >= 1209) options.emplace_back("--no-cache");  // its own cache would load the driver

  Program program(compilation.source);
  if (is_users) program.ask_for_name(compilation.users_entry);
  if (const nvrtcResult result = program.compile(options); result != NVRTC_SUCCESS)
    throw CompileError(fmt::format("NVRTC failed with {}:\n{}", nvrtc().nvrtcGetErrorString(result), program.log()));
  return {is_users ? program.lowered_name(compilation.users_entry) : "", as_ptx ? program.ptx() : program.cubin()};
}

}  // namespace sweep::jit

namespace sweep {

std::vector<Architecture> supported_architectures() { return jit::nvrtc().architectures; }

}  // namespace sweep
