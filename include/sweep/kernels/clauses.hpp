// The clauses of a kernel's declaration. Each adds its part to the contract.
#pragma once

#include <string>

#include "sweep/detail/shared_layout.hpp"
#include "sweep/kernels/contract.hpp"

namespace sweep {
namespace detail {

enum class ClauseKind : std::uint8_t {
  body,
  params,
  block,
  max_threads,
  shared,
  dynamic_shared,
  cluster,
  cooperative,
  min_sm,
  u32_coordinates,
  require
};

template <ClauseKind Kind>
struct Clause {
  static constexpr ClauseKind clause_kind = Kind;
};

template <class X>
inline constexpr ClauseKind kind_of = ClauseKind::body;
template <class X>
  requires requires { X::clause_kind; }
inline constexpr ClauseKind kind_of<X> = X::clause_kind;

template <std::int64_t... Ns>
constexpr Extents extents_of() {
  if constexpr (sizeof...(Ns) <= 3) return {Ns...};
  else return {};
}

}  // namespace detail

template <class... Ts>
struct Params : detail::Clause<detail::ClauseKind::params> {
  using Types = detail::TypeList<Ts...>;

  static constexpr void add_to(Contract& contract) { contract.parameter_count = sizeof...(Ts); }
};

template <std::int64_t... Ns>
struct Block : detail::Clause<detail::ClauseKind::block> {
  static constexpr void add_to(Contract& contract) {
    contract.rank = sizeof...(Ns);
    contract.block = detail::extents_of<Ns...>();
    contract.max_threads = contract.block.checked_product().value_or(INT64_MAX);
  }
};

template <std::int64_t N, int Rank>
struct MaxThreads : detail::Clause<detail::ClauseKind::max_threads> {
  static constexpr void add_to(Contract& contract) {
    contract.rank = Rank;
    contract.max_threads = N;
  }
};

template <class Struct>
struct SharedMemory : detail::Clause<detail::ClauseKind::shared> {
  using Layout = Struct;

  static constexpr void add_to(Contract& contract) {
    contract.shared_bytes = sizeof(Struct);
    contract.shared_alignment = alignof(Struct);
  }
};

template <std::int64_t MinBytes, std::int64_t MaxBytes, std::int64_t Alignment>
struct DynamicShared : detail::Clause<detail::ClauseKind::dynamic_shared> {
  static constexpr void add_to(Contract& contract) { contract.dynamic_shared = {MinBytes, MaxBytes, Alignment}; }
};

template <std::int64_t... Ns>
struct Cluster : detail::Clause<detail::ClauseKind::cluster> {
  static constexpr int rank = sizeof...(Ns);

  static constexpr void add_to(Contract& contract) { contract.cluster = detail::extents_of<Ns...>(); }
};

struct Cooperative : detail::Clause<detail::ClauseKind::cooperative> {
  static constexpr void add_to(Contract& contract) { contract.cooperative = true; }
};

template <int Major, int Minor>
struct MinSm : detail::Clause<detail::ClauseKind::min_sm> {
  static constexpr void add_to(Contract& contract) { contract.min_sm = sm(10 * Major + Minor); }
};

struct U32Coordinates : detail::Clause<detail::ClauseKind::u32_coordinates> {
  static constexpr void add_to(Contract& contract) { contract.u32_coordinates = true; }
};

template <class F>
struct Requirement : detail::Clause<detail::ClauseKind::require> {
  F relation;

  static constexpr void add_to(Contract& contract) { ++contract.requirement_count; }
};

/// Views, elements and, for `cuda_source`, pointers.
template <class... Ts>
inline constexpr Params<Ts...> params{};

/// The one block that the kernel runs with. The number of extents is its rank.
template <std::int64_t... Ns>
inline constexpr Block<Ns...> block{};

/// Each launch chooses a block of at most N threads.
template <std::int64_t N, int Rank = 1>
inline constexpr MaxThreads<N, Rank> max_threads{};

template <class Struct>
inline constexpr SharedMemory<Struct> shared{};

/// Each launch chooses from MinBytes to MaxBytes, and gets MinBytes if it does not.
template <std::int64_t MinBytes, std::int64_t MaxBytes = MinBytes, std::int64_t Alignment = 16>
inline constexpr DynamicShared<MinBytes, MaxBytes, Alignment> dynamic_shared{};

template <std::int64_t... Ns>
inline constexpr Cluster<Ns...> cluster{};

inline constexpr Cooperative cooperative{};

template <int Major, int Minor = 0>
inline constexpr MinSm<Major, Minor> min_sm{};

/// A thread's indices are `uint32_t`, not `int64_t`.
inline constexpr U32Coordinates u32_coordinates{};

/// A relation between the arguments, checked at each launch. A kernel may have several.
template <class F>
constexpr Requirement<F> require(F relation) {
  return {{}, std::move(relation)};
}

/// Existing CUDA C++, in place of a lambda.
template <class Text>
struct CudaSource {
  Text text;
  std::string_view entry;  // the function's name in the text; empty if that is the kernel's name
};

/// Borrows the text.
constexpr CudaSource<std::string_view> cuda_source(const char* text, std::string_view entry = {}) {
  return {text, entry};
}
constexpr CudaSource<std::string_view> cuda_source(std::string_view text, std::string_view entry = {}) {
  return {text, entry};
}

inline CudaSource<std::string> cuda_source(std::string text, std::string_view entry = {}) {
  return {std::move(text), entry};
}

}  // namespace sweep
