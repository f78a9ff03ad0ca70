#pragma once

#include <string>
#include <vector>

#include "sweep/limits.hpp"

namespace sweep::jit {

struct Compilation {
  std::string source;
  std::string users_entry;  // the C++ name of a kernel in a user's own source; empty for generated code
  Architecture architecture;
  bool as_ptx;  // else a cubin, or PTX for the newest architecture before it if NVRTC does not know this one
};

struct Image {
  std::string lowered_entry;  // the users_entry, as the driver knows it
  std::string bytes;
};

/// Loads NVRTC on first use. Throws a CompileError with its log.
Image run_nvrtc(const Compilation& compilation);

/// Everything but the source that decides a compilation's result, NVRTC's build included. Where it can, it leaves NVRTC
/// unloaded.
std::string settings_of(const Compilation& compilation);

[[noreturn]] void throw_unknown_architecture(Architecture architecture);

}  // namespace sweep::jit
