// The narrow interface behind a user's kernel: dsl/ writes its CUDA text, and jit/ checks and launches it.
#pragma once

#include <memory>
#include <span>

#include "sweep/detail/module.hpp"
#include "sweep/detail/trace.hpp"
#include "sweep/kernels/contract.hpp"
#include "sweep/operations/context.hpp"

namespace sweep::detail {

struct ParameterType {
  const Layout* element;  // null behind a void pointer
  bool is_pointer;
  bool is_const;
  std::size_t bytes;  // among the packed arguments
};

struct KernelCode {
  std::shared_ptr<const Module> module;
  std::vector<ParameterType> parameter_types;
  std::vector<std::byte> parameters;  // room for the packed arguments, and then the numbers that the body captures
};

/// `code` is the body's one function.
std::shared_ptr<const Module> emit_traced_kernel(const Contract& contract, const Code& code);

std::shared_ptr<const Module> emit_users_kernel(const Contract& contract, std::string_view text, std::string_view entry,
                                                std::span<const ParameterType> parameters);

struct ArrayArgument {
  const Region* region;  // null for a parameter that is not an array
  std::size_t item_bytes;
};

class PreparedKernel;

/// Runs every check but those of each launch, compiles, and opts in to the contract's shared memory.
std::shared_ptr<const PreparedKernel> prepare_kernel(const Contract& contract, const LaunchRequest& request,
                                                     KernelCode code, Device device);

void enqueue_kernel(const PreparedKernel& kernel, std::span<const std::byte> packed,
                    std::span<const ArrayArgument> arrays, Context& context);

inline void throw_if_broken(std::string_view kernel, const std::optional<Violation>& verdict) {
  if (verdict) throw LaunchError(kernel, *verdict);
}

}  // namespace sweep::detail
