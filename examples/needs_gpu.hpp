// Kernels compile on any machine, but only a GPU runs them.
#pragma once

#include <iostream>
#include <string_view>
#include <sweep/sweep.hpp>

namespace examples {

/// Whether the default device runs these kernels. If not, compiles them for sm_90 and says so.
template <sweep::AnyKernel... Kernels>
bool can_run(std::string_view example, const Kernels&... kernels) {
  const sweep::Device device = sweep::default_device();
  if (!device.is_host() && (!sweep::check_features(sweep::contract_of<Kernels>, device.limits()) && ...)) return true;
  const std::size_t bytes = (sweep::compile(kernels, sweep::sm(90)).size() + ...);
  std::cout << example << " compiles to " << bytes << " bytes for sm_90, but needs a GPU to run"
            << (device.is_host() ? "" : ", and one with more than " + device.description() + " has") << '\n';
  return false;
}

}  // namespace examples
