// What an expression, a zip or a result would run. None of these needs a GPU.
#pragma once

#include "sweep/results/to_array.hpp"

namespace sweep {
namespace detail {

template <class X>
concept Inspectable = Data<X> || requires(const X& x) { x.plan_for(nullptr); };

template <Inspectable X>
auto plan_of(const X& x, const DeviceLimits& gpu) {
  if constexpr (AnySharded<X>) return plan_of(single(x), gpu);  // which reports it
  else if constexpr (Data<X>) return to_array(x).plan_for(&gpu);
  else return x.plan_for(&gpu);
}

template <Inspectable X>
Module module_for(const X& x, Architecture architecture) {
  return module_of(*plan_of(x, limits_of(architecture)));
}

}  // namespace detail

/// The passes, why each is needed, and its tile, shared memory and bytes moved.
template <detail::Inspectable X>
std::string explain(const X& x, Architecture architecture) {
  return detail::explanation_of(*detail::plan_of(x, limits_of(architecture)));
}

/// For the default device, or for `sm(90)` if that is the host.
template <detail::Inspectable X>
std::string explain(const X& x) {
  const Device device = default_device();
  return detail::explanation_of(*detail::plan_of(x, device.is_host() ? limits_of(sm(90)) : device.limits()));
}

/// CUDA C++ that includes no header, with a kernel for each pass. Passes with the same code share one.
template <detail::Inspectable X>
std::string source(const X& x, Architecture architecture) {
  return detail::module_for(x, architecture).text();
}

template <detail::Inspectable X>
std::string ptx(const X& x, Architecture architecture) {
  return detail::compile_to_ptx(detail::module_for(x, architecture), architecture);
}

/// The bytes of a cubin.
template <detail::Inspectable X>
std::vector<std::byte> compile(const X& x, Architecture architecture) {
  return detail::compile_to_cubin(detail::module_for(x, architecture), architecture);
}

}  // namespace sweep
