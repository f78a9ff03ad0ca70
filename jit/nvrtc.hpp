#pragma once

#include <string>
#include <vector>

#include "sweep/limits.hpp"

namespace sweep::jit {

struct CompileTarget {
  enum class Format : std::uint8_t { cubin, ptx };

  Architecture architecture;
  Format format;

  auto operator<=>(const CompileTarget&) const = default;
};

/// Loads NVRTC on first use. Throws a CompileError with its log.
std::string run_nvrtc(const std::string& source, CompileTarget target);

/// A cubin for that GPU, or PTX of the newest architecture below it if NVRTC does not know it.
CompileTarget target_for(Architecture gpu);

}  // namespace sweep::jit
