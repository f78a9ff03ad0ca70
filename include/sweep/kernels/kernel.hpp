#pragma once

#include <tuple>

#include "sweep/detail/declaration.hpp"

namespace sweep {

/// A body and its contract. All of the contract is in the type: see `contract_of`.
template <KernelName Name, class... Parts>
class Kernel {
 public:
  using Declaration = detail::Declaration<Name, Parts...>;

  constexpr explicit Kernel(Parts... parts) : parts_(std::move(parts)...) {
    static_cast<void>(Declaration::is_valid());
  }

  /// Traces the body now, since it may read variables. Its CUDA text is written once for each distinct trace.
  [[nodiscard]] detail::KernelCode code() const {
    if constexpr (Declaration::is_valid())
      return code(typename Declaration::Parameters{}, std::get<sizeof...(Parts) - 1>(parts_));
    else return {};
  }

  /// Calls `f` with each `require` clause's lambda.
  template <class F>
  void for_each_requirement(const F& f) const {
    const auto visit = [&]<class Part>([[maybe_unused]] const Part& part) {
      if constexpr (detail::kind_of<Part> == detail::ClauseKind::require) f(part.relation);
    };
    std::apply([&](const auto&... parts) { (visit(parts), ...); }, parts_);
  }

 private:
  template <class... Ts, class Body>
  static detail::KernelCode code(detail::TypeList<Ts...> /*parameters*/, const Body& body) {
    using namespace detail;
    const std::vector<ParameterType> types{KernelParameter<Ts>::type()...};
    Code traced{{}, std::vector<std::byte>((0 + ... + KernelParameter<Ts>::bytes))};
    if constexpr (is_cuda_source<Body>) {
      return {emit_users_kernel(Declaration::contract, body.text, body.entry, types), types,
              std::move(traced.parameters)};
    } else {
      const Trace trace(traced, literals_of<Body>);
      std::size_t end = 0;
      [[maybe_unused]] const auto next = [&]<class Parameter>(Parameter) {
        return Parameter::traced(std::exchange(end, end + Parameter::bytes));
      };
      std::apply(body, std::tuple<Thread<Declaration>, decltype(KernelParameter<Ts>::traced(0))...>{
                           Thread<Declaration>{}, next(KernelParameter<Ts>{})...});
      return {emit_traced_kernel(Declaration::contract, traced), types, std::move(traced.parameters)};
    }
  }

  std::tuple<Parts...> parts_;
};

/// The clauses in any order, and then the body: a generic lambda of the thread and the parameters, or `cuda_source`.
template <KernelName Name, class... Parts>
constexpr Kernel<Name, Parts...> kernel(Parts... parts) {
  return Kernel<Name, Parts...>(std::move(parts)...);
}

template <class K>
concept AnyKernel = requires { std::remove_cvref_t<K>::Declaration::contract; };

template <AnyKernel K>
inline constexpr auto contract_of = std::remove_cvref_t<K>::Declaration::contract;

namespace detail {

template <AnyKernel K>
std::shared_ptr<const Module> module_for(const K& kernel, Architecture architecture) {
  throw_if_broken(contract_of<K>.name, check_features(contract_of<K>, limits_of(architecture)));
  return kernel.code().module;
}

}  // namespace detail

// None of these needs a GPU.
template <AnyKernel K>
std::string source(const K& kernel, Architecture architecture) {
  return detail::module_for(kernel, architecture)->text();
}

template <AnyKernel K>
std::string ptx(const K& kernel, Architecture architecture) {
  return detail::compile_to_ptx(*detail::module_for(kernel, architecture), architecture);
}

template <AnyKernel K>
std::vector<std::byte> compile(const K& kernel, Architecture architecture) {
  return detail::compile_to_cubin(*detail::module_for(kernel, architecture), architecture);
}

}  // namespace sweep
