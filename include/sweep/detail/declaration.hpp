// A kernel's clauses, folded into one contract and checked.
#pragma once

#include <bit>
#include <boost/hana/fold_left.hpp>
#include <boost/hana/tuple.hpp>
#include <boost/hana/type.hpp>

#include "sweep/detail/kernel_parameters.hpp"
#include "sweep/kernels/checks.hpp"
#include "sweep/kernels/thread.hpp"

namespace sweep {

/// A string literal as a template argument.
template <std::size_t N>
struct KernelName {
  std::array<char, N> characters{};

  constexpr KernelName(const char (&text)[N]) {  // NOLINT(modernize-avoid-c-arrays): what a literal is
    for (std::size_t i = 0; i < N; ++i) characters[i] = text[i];
  }

  [[nodiscard]] constexpr std::string_view view() const { return {characters.data(), N - 1}; }
};

template <std::size_t SharedFields>
struct KernelContract : Contract {
  std::array<std::size_t, SharedFields> shared_offsets;
};

namespace detail {

/// The compile-time form of a numeric rule.
template <Rule Broken>
void refuse() {
  static_assert(Broken != Rule::zero_extent && Broken != Rule::negative_extent,
                "sweep: each extent of a grid, block or cluster must be at least 1; for work that may be empty, write "
                "sweep::cover(items)");
  static_assert(Broken != Rule::product_overflow, "sweep: the product of these extents overflows; use smaller ones");
  static_assert(
      Broken != Rule::grid_too_large,
      "sweep: a grid is at most 2^31 - 1 by 65,535 by 65,535 blocks; put the long axis in x, or loop in the body");
  static_assert(Broken != Rule::block_too_large,
                "sweep: a block is at most 1,024 by 1,024 by 64 threads; use smaller extents");
  static_assert(Broken != Rule::too_many_threads, "sweep: a block has at most 1,024 threads; use smaller extents");
  static_assert(
      Broken != Rule::block_mismatch,
      "sweep: these threads differ from the kernel's block; drop .threads(...), or declare sweep::max_threads");
  static_assert(Broken != Rule::thread_budget,
                "sweep: this block has more threads than the kernel's max_threads; use a smaller block, or raise it");
  static_assert(Broken != Rule::dynamic_shared_out_of_range,
                "sweep: these shared bytes are outside the kernel's dynamic_shared range; change one of them");
  static_assert(Broken != Rule::cluster_does_not_divide_grid,
                "sweep: the cluster does not divide this grid; write sweep::clusters(...) or sweep::cover(...)");
  static_assert(Broken != Rule::coordinates_overflow,
                "sweep: grid times block exceeds 2^32 on an axis; drop sweep::u32_coordinates");
  static_assert(Broken != Rule::shared_over_opt_in_limit && Broken != Rule::shared_overflow,
                "sweep: this kernel's shared memory is larger than any device's; shrink its shared struct or "
                "dynamic_shared range");
}

enum class DeclarationMistake : std::uint8_t {
  no_mistake,
  blank_name,
  no_body,
  repeated,
  no_block,
  two_blocks,
  rank,
  cluster_rank,
  alignment,
  reversed_range,
  shared_layout,
  shared_in_source,
  parameter,
  pointer_in_lambda,
  body,
};

template <DeclarationMistake Mistake>
void report() {
  using enum DeclarationMistake;
  static_assert(Mistake != blank_name, "sweep: a kernel's name cannot be blank; write sweep::kernel<\"name\">");
  static_assert(Mistake != no_body,
                "sweep: a kernel takes its clauses and then one body; put the lambda or sweep::cuda_source last");
  static_assert(Mistake != repeated, "sweep: a clause is repeated; keep one");
  static_assert(Mistake != no_block,
                "sweep: a kernel needs a block; add sweep::block<X, Y, Z> or sweep::max_threads<N, Rank>");
  static_assert(Mistake != two_blocks, "sweep: block and max_threads conflict; keep one");
  static_assert(Mistake != rank, "sweep: a kernel's rank is 1 to 3; give its block one to three extents");
  static_assert(
      Mistake != cluster_rank,
      "sweep: the cluster conflicts with the kernel's rank; give it at least one extent, and no more than the block");
  static_assert(Mistake != alignment,
                "sweep: dynamic shared memory's alignment must be a power of two, as in dynamic_shared<0, 1024, 16>");
  static_assert(
      Mistake != reversed_range,
      "sweep: dynamic shared memory's range is reversed or negative; write dynamic_shared<MinBytes, MaxBytes>");
  static_assert(Mistake != shared_layout,
                "sweep: a shared layout must be an aggregate of numbers; write std::array in place of a C array");
  static_assert(Mistake != shared_in_source,
                "sweep: shared<Struct> conflicts with cuda_source, which declares its own; remove the clause");
  static_assert(Mistake != parameter,
                "sweep: a parameter must be an element or a view of elements; write sweep::View<T, Rank> for an array");
  static_assert(Mistake != pointer_in_lambda,
                "sweep: a lambda's parameter cannot be a pointer; write sweep::View<T, Rank>");
  static_assert(Mistake != body,
                "sweep: the body does not match params; write [](auto thread, auto first, ...) with one `auto` for "
                "each, and no `mutable`");
}

template <class X>
inline constexpr bool is_cuda_source = false;
template <class Text>
inline constexpr bool is_cuda_source<CudaSource<Text>> = true;

template <KernelName Name, class... Parts>
struct Declaration {
  static constexpr auto parts = boost::hana::tuple_t<Parts...>;

  static constexpr int count(ClauseKind kind) { return (0 + ... + (kind_of<Parts> == kind)); }
  static constexpr bool has(ClauseKind kind) { return count(kind) > 0; }

  /// The last part of a kind.
  template <ClauseKind Kind, class Default>
  static constexpr auto find() {
    return boost::hana::fold_left(parts, boost::hana::type_c<Default>, []<class Part>(auto found, Part part) {
      if constexpr (kind_of<typename Part::type> == Kind) return part;
      else return found;
    });
  }

  template <ClauseKind Kind, class Default>
  using Find = typename decltype(find<Kind, Default>())::type;

  using Parameters = typename Find<ClauseKind::params, Params<>>::Types;
  using SharedLayout = typename Find<ClauseKind::shared, SharedMemory<NoSharedMemory>>::Layout;
  using Body = Find<ClauseKind::body, void>;

  static constexpr KernelContract<shared_offsets<SharedLayout>().size()> contract{
      boost::hana::fold_left(parts, Contract{.name = Name.view()},
                             []<class Part>(Contract folded, Part) {
                               if constexpr (kind_of<typename Part::type> != ClauseKind::body)
                                 Part::type::add_to(folded);
                               return folded;
                             }),
      shared_offsets<SharedLayout>()};

  static constexpr DeclarationMistake mistake_in_clauses() {
    using enum DeclarationMistake;
    constexpr std::array<ClauseKind, sizeof...(Parts) + 1> kinds{ClauseKind::params, kind_of<Parts>...};
    constexpr int cluster_rank_given = Find<ClauseKind::cluster, Cluster<1>>::rank;
    const auto [least, most, aligned_to] = contract.dynamic_shared;
    if (Name.view().find_first_not_of(" \t\r\n") == std::string_view::npos) return blank_name;
    if (count(ClauseKind::body) != 1 || kinds.back() != ClauseKind::body) return no_body;
    if (((kind_of<Parts> != ClauseKind::require && count(kind_of<Parts>) > 1) || ...)) return repeated;
    if (has(ClauseKind::block) == has(ClauseKind::max_threads)) return has(ClauseKind::block) ? two_blocks : no_block;
    if (contract.rank < 1 || contract.rank > 3) return rank;
    if (cluster_rank_given < 1 || cluster_rank_given > contract.rank) return cluster_rank;
    if (aligned_to < 1 || !std::has_single_bit(static_cast<std::uint64_t>(aligned_to))) return alignment;
    if (least < 0 || least > most) return reversed_range;
    if (has(ClauseKind::shared) && !Element<SharedLayout>) return shared_layout;
    if (has(ClauseKind::shared) && is_cuda_source<Body>) return shared_in_source;
    return []<class... Ts>(TypeList<Ts...>) {
      if (!(KernelParameter<Ts>::is_valid && ...)) return parameter;
      return !is_cuda_source<Body> && (std::is_pointer_v<Ts> || ...) ? pointer_in_lambda : no_mistake;
    }(Parameters{});
  }

  static constexpr Verdict broken_rule() {
    const std::int64_t dynamic_bytes = contract.dynamic_shared.max_bytes;
    const Verdict dynamic_part = check_shared_bytes(0, dynamic_bytes, roomiest_device);
    return first_of(
        {check_block(has(ClauseKind::block) ? contract.block : Extents{contract.max_threads}),
         check_extents("cluster", contract.cluster.value_or(Extents{})),
         dynamic_part ? dynamic_part : check_shared_bytes(0, contract.shared_bytes + dynamic_bytes, roomiest_device)});
  }

  /// Reports the first mistake, if there is one. Taking an address defers that, so the declaration itself stays valid.
  static constexpr bool is_valid() {
    if constexpr (constexpr DeclarationMistake mistake = mistake_in_clauses();
                  mistake != DeclarationMistake::no_mistake) {
      static_cast<void>(&report<mistake>);
      return false;
    } else if constexpr (constexpr Verdict verdict = broken_rule(); verdict) {
      static_cast<void>(&refuse<verdict->kind>);
      return false;
    } else if constexpr (!body_matches(Parameters{})) {
      static_cast<void>(&report<DeclarationMistake::body>);
      return false;
    }
    return true;
  }

 private:
  template <class... Ts>
  static constexpr bool body_matches(TypeList<Ts...> /*parameters*/) {
    if constexpr (is_cuda_source<Body>) return true;
    else return std::invocable<const Body&, Thread<Declaration>, decltype(KernelParameter<Ts>::traced(0))...>;
  }
};

}  // namespace detail
}  // namespace sweep
