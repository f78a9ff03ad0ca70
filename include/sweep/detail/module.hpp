// CUDA text on its way from dsl/ to jit/.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "sweep/limits.hpp"

namespace sweep::detail {

inline constexpr int none = -1;

using Digest = std::array<std::uint64_t, 2>;

/// One field of the struct that a generated kernel takes.
struct KernelArgument {
  enum class Kind : std::uint8_t { address, stride, axes, number, divisor, parameter, scratch, status, report, chunk };

  Kind kind{};
  int index = none;  // a buffer, the job's axes or number, or a place in the parameters
  int first = none;  // a number: the item that an address points to
  int bytes = 8;
  int offset = 0;
  int user = none;  // of an address: its step, or its store after all steps
};

struct Module {
  std::string prologue;  // the translation unit is these three, in order
  const std::string* library = nullptr;
  std::string source;
  Digest digest{};

  std::string entry;
  bool is_users = false;  // a user's own text: its entry is a C++ name, and it compiles as with nvcc
  std::int64_t reserved_shared_bytes = 0;
  std::vector<KernelArgument> arguments;
  int argument_bytes = 0;

  [[nodiscard]] std::string text() const { return prologue + (library ? *library : "") + source; }
};

std::string compile_to_ptx(const Module& module, Architecture architecture);
std::vector<std::byte> compile_to_cubin(const Module& module, Architecture architecture);

}  // namespace sweep::detail
