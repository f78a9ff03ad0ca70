#pragma once

#include "jit/driver.hpp"
#include "sweep/detail/module.hpp"
#include "sweep/device.hpp"
#include "sweep/kernels/contract.hpp"

namespace sweep::jit {

struct LoadedFunction {
  CUfunction function;
  FunctionFacts facts;
  std::string entry;
  Architecture written_for;  // older than the GPU's if the driver compiled it from PTX
};

/// Compiled and loaded once for each GPU, and opted in to the contract's largest shared memory if that fits.
const LoadedFunction& load_function(const detail::Module& module, const Contract& contract, Device device);

}  // namespace sweep::jit
