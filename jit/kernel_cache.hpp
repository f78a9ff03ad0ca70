#pragma once

#include "jit/driver.hpp"
#include "sweep/detail/plan.hpp"

namespace sweep::jit {

/// A kernel, compiled and loaded once for each GPU. That GPU's context must be current.
CUfunction load_kernel(const detail::Kernel& kernel, Device device);

}  // namespace sweep::jit
