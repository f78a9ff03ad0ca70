#pragma once

#include "sweep/kernels/geometry.hpp"
#include "sweep/kernels/kernel.hpp"
#include "sweep/operations/operation.hpp"

namespace sweep {
namespace detail {

enum class GeometryMistake : std::uint8_t { no_mistake, grid_rank, block_rank, no_threads, no_cluster };

template <GeometryMistake Mistake>
void report() {
  using enum GeometryMistake;
  static_assert(Mistake != grid_rank,
                "sweep: the grid's rank differs from the kernel's; give it as many extents as the kernel's block has");
  static_assert(
      Mistake != block_rank,
      "sweep: the block's rank differs from the kernel's; give .threads(...) as many extents as the kernel's rank");
  static_assert(Mistake != no_threads,
                "sweep: a kernel with max_threads needs a block at each launch; add .threads(...) to the geometry");
  static_assert(Mistake != no_cluster,
                "sweep: clusters(...) needs a kernel with a cluster clause; write sweep::grid(...)");
}

template <ArgumentMistake Mistake>
void report() {
  using enum ArgumentMistake;
  static_assert(Mistake != count, "sweep: the number of arguments differs from the kernel's params; pass one for each");
  static_assert(Mistake != kind,
                "sweep: an argument's type differs from its parameter's; pass an Array or a View for a view, and a "
                "value of that type otherwise");
  static_assert(Mistake != element,
                "sweep: an argument's element type differs from its parameter's; convert it with "
                "sweep::to_array(sweep::cast<T>(x))");
  static_assert(Mistake != rank, "sweep: an argument's rank differs from its parameter's; view it with that rank");
  static_assert(
      Mistake != constness,
      "sweep: a const view cannot be passed where the kernel may write; declare the parameter as View<const T, Rank>");
  static_assert(Mistake != narrows,
                "sweep: an argument would be narrowed to its parameter's type; convert it with static_cast");
}

template <class K, class G>
constexpr bool accepts_geometry() {
  using enum GeometryMistake;
  constexpr const Contract& contract = contract_of<K>;
  constexpr GeometryMistake mistake = G::rank != contract.rank                                        ? grid_rank
                                      : G::block_rank != 0 && G::block_rank != contract.rank          ? block_rank
                                      : G::block_rank == 0 && !contract.has_exact_block()             ? no_threads
                                      : G::unit == LaunchRequest::Unit::clusters && !contract.cluster ? no_cluster
                                                                                                      : no_mistake;
  if constexpr (!K::Declaration::is_valid()) {
    return false;
  } else if constexpr (mistake != no_mistake) {
    static_cast<void>(&report<mistake>);
    return false;
  } else if constexpr (constexpr Verdict verdict = check_geometry(contract, G::static_request(contract)); verdict) {
    static_cast<void>(&refuse<verdict->kind>);
    return false;
  }
  return true;
}

template <class... Xs, class... Ts>
constexpr ArgumentMistake first_mistake(TypeList<Ts...> /*parameters*/) {
  if constexpr (sizeof...(Ts) == sizeof...(Xs)) {
    for (const ArgumentMistake mistake : {ArgumentMistake::no_mistake, KernelParameter<Ts>::template mistake<Xs>()...})
      if (mistake != ArgumentMistake::no_mistake) return mistake;
  }
  return sizeof...(Ts) == sizeof...(Xs) ? ArgumentMistake::no_mistake : ArgumentMistake::count;
}

template <class K, class Parameters = typename K::Declaration::Parameters>
class Launch;

template <class K, class... Ts>
class SWEEP_LAZY Launch<K, TypeList<Ts...>> : public Runnable<Launch<K, TypeList<Ts...>>> {
  using Each = std::index_sequence_for<Ts...>;

 public:
  /// Without `prepared`, each run prepares for its own stream's device.
  template <class... Xs>
  Launch(const K& kernel, const LaunchRequest& request, std::shared_ptr<const PreparedKernel> prepared,
         const Xs&... arguments)
      : kernel_(kernel), request_(request), prepared_(std::move(prepared)), arguments_(held(arguments...)) {}

  [[nodiscard]] std::optional<Device> home() const {
    for (const ArrayArgument array : arrays(Each{}))
      if (array.region && array.region->shape.size() > 0 && !array.region->device.is_host())
        return array.region->device;
    return std::nullopt;
  }

  void compile_for(Device device) const {
    if (!prepared_) prepare_kernel(contract_of<K>, request_, kernel_.code(), device);
  }

  void enqueue(Context& context) const {
    if constexpr (K::Declaration::is_valid()) {
      if (!prepared_) throw_if_broken(contract_of<K>.name, check_geometry(contract_of<K>, request_));
      kernel_.for_each_requirement([&](const auto& relation) { check(relation, Each{}); });
      const auto prepared =
          prepared_ ? nullptr : prepare_kernel(contract_of<K>, request_, kernel_.code(), context.device());
      enqueue_kernel(prepared ? *prepared : *prepared_, packed(Each{}), arrays(Each{}), context);
    }
  }

 private:
  using Arguments = std::tuple<typename KernelParameter<Ts>::Held...>;

  template <class... Xs>
  static Arguments held([[maybe_unused]] const Xs&... arguments) {
    constexpr ArgumentMistake mistake =
        K::Declaration::is_valid() ? first_mistake<Xs...>(TypeList<Ts...>{}) : ArgumentMistake::no_mistake;
    report<mistake>();
    if constexpr (K::Declaration::is_valid() && mistake == ArgumentMistake::no_mistake)
      return {KernelParameter<Ts>::hold(arguments)...};
    else return {};
  }

  template <class F, std::size_t... I>
  void check(const F& relation, std::index_sequence<I...> /*each*/) const {
    const auto evaluate = [&]([[maybe_unused]] bool with_text) -> Relation {
      return relation(
          KernelParameter<Ts>::term(std::get<I>(arguments_), with_text ? "argument" + std::to_string(I + 1) : "")...);
    };
    if (evaluate(false).holds()) return;
    const Relation failed = evaluate(true);
    throw LaunchError(contract_of<K>.name, {failed.overflowed() ? Rule::requirement_overflow : Rule::requirement_false},
                      failed.text());
  }

  template <std::size_t... I>
  [[nodiscard]] auto packed(std::index_sequence<I...> /*each*/) const {
    std::array<std::byte, (0 + ... + KernelParameter<Ts>::bytes)> bytes{};
    [[maybe_unused]] std::byte* place = bytes.data();
    ((KernelParameter<Ts>::pack(std::get<I>(arguments_), place), place += KernelParameter<Ts>::bytes), ...);
    return bytes;
  }

  template <std::size_t... I>
  [[nodiscard]] std::array<ArrayArgument, sizeof...(Ts)> arrays(std::index_sequence<I...> /*each*/) const {
    [[maybe_unused]] const auto describe = []<class Parameter>(Parameter,
                                                               [[maybe_unused]] const auto& argument) -> ArrayArgument {
      if constexpr (requires { Parameter::item_bytes; }) return {&argument, Parameter::item_bytes};
      else return {nullptr, 0};
    };
    return {describe(KernelParameter<Ts>{}, std::get<I>(arguments_))...};
  }

  K kernel_;
  LaunchRequest request_;
  std::shared_ptr<const PreparedKernel> prepared_;
  Arguments arguments_;
};

}  // namespace detail

/// The operation that launches a kernel. What the types cannot tell is checked when it runs.
template <AnyKernel K, detail::AnyGeometry G, class... Xs>
detail::Launch<K> launch(const K& kernel, const G& geometry, const Xs&... arguments) {
  if constexpr (detail::accepts_geometry<K, G>()) return {kernel, geometry, nullptr, arguments...};
  else throw Error("unreachable: the geometry has been refused");
}

/// A kernel and a geometry that have been checked and compiled for one device. Any thread may call it.
template <AnyKernel K>
class PreparedLaunch {
 public:
  PreparedLaunch(const K& kernel, const LaunchRequest& request, Device device)
      : kernel_(kernel), prepared_(detail::prepare_kernel(contract_of<K>, request, kernel.code(), device)) {}

  template <class... Xs>
  detail::Launch<K> operator()(const Xs&... arguments) const {
    return {kernel_, {}, prepared_, arguments...};
  }

 private:
  K kernel_;
  std::shared_ptr<const detail::PreparedKernel> prepared_;
};

template <AnyKernel K, detail::AnyGeometry G>
PreparedLaunch<K> prepare(const K& kernel, const G& geometry, Device device = default_device()) {
  static_cast<void>(detail::accepts_geometry<K, G>());
  return {kernel, geometry, device};
}

/// Throws the LaunchError, if any, that a GPU with these limits would give before compiling. It needs no GPU.
template <AnyKernel K, detail::AnyGeometry G>
void check(const K& /*kernel*/, const G& geometry, const DeviceLimits& limits) {
  static_cast<void>(detail::accepts_geometry<K, G>());
  detail::throw_if_broken(contract_of<K>.name, check_launch(contract_of<K>, geometry, limits));
}

}  // namespace sweep
