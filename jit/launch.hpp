// The only way to the driver's launch, for pipelines and for users' kernels alike.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstring>

#include "jit/kernel_cache.hpp"
#include "jit/submission.hpp"

namespace sweep::jit {

/// An early kernel may start before the one ahead of it has ended. It waits by itself, where the GPU can do that.
enum class Start : bool { in_turn, early };

class CheckedLaunch {
 public:
  /// Throws a LaunchError unless the geometry, the device, the compiled function and its residency all allow it.
  CheckedLaunch(const Contract& contract, const LaunchRequest& request, const detail::Module& module, Device device);

  [[nodiscard]] bool is_empty() const { return shape_.is_empty; }

  /// The device's context must be current.
  void operator()(CUstream stream, void** parameters, Start start = Start::in_turn) const;

  /// For a generated kernel, which takes one struct: `write(field, argument)` fills each of its fields.
  template <class Write>
  void with_fields(const detail::Module& module, CUstream stream, const Write& write,
                   Start start = Start::in_turn) const {
    boost::container::small_vector<std::byte, 256> fields(module.argument_bytes);
    for (const detail::KernelArgument& argument : module.arguments) write(&fields[argument.offset], argument);
    void* parameter = fields.data();
    (*this)(stream, &parameter, start);
  }

 private:
  [[nodiscard]] CUlaunchConfig configuration(CUstream stream) const;
  [[nodiscard]] Residency residency(const Contract& contract, Device device) const;

  LaunchShape shape_;
  const LoadedFunction* function_ = nullptr;
  bool cooperative_;
};

template <class T>
void write_field(std::byte* field, const T& value) {
  std::memcpy(field, static_cast<const void*>(&value), sizeof(T));  // NOLINT(bugprone-sizeof-expression): pointers too
}

}  // namespace sweep::jit
