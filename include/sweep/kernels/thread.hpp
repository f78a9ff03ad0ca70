#pragma once

#include "sweep/kernels/atomic.hpp"
#include "sweep/kernels/clauses.hpp"
#include "sweep/kernels/control.hpp"

namespace sweep {
namespace detail {

/// A field of nested `std::array`s as a view: its item, and its extents.
template <class Field, std::int64_t... Ns>
struct SharedField {
  using Item = Field;

  static auto view(ValueId pointer) {
    if constexpr (sizeof...(Ns) == 0) {
      return Cell<Item>(pointer);
    } else {
      const Strides strides = Shape::of(Ns...).row_major_strides();
      std::size_t axis = 0;
      const auto next_stride = [&](std::int64_t) { return KernelIndex(constant(strides[axis++])); };
      return KernelView<Item, sizeof...(Ns)>(pointer, {KernelIndex(c<Ns>)...}, {next_stride(Ns)...});
    }
  }
};

template <class Entry, std::size_t N, std::int64_t... Ns>
struct SharedField<std::array<Entry, N>, Ns...> : SharedField<Entry, Ns..., N> {};

template <class T>
struct ComputedOf : std::type_identity<Computed<T>> {};

enum class Missing : std::uint8_t { nothing, dynamic_shared, alignment, cluster, cooperative };

template <Missing What>
void require_clause() {
  static_assert(What != Missing::dynamic_shared,
                "sweep: thread.dynamic_shared() needs its clause; add sweep::dynamic_shared<MinBytes, MaxBytes>");
  static_assert(What != Missing::alignment,
                "sweep: this type needs more alignment than dynamic shared memory has; raise the clause's Alignment");
  static_assert(What != Missing::cluster,
                "sweep: sync_cluster() needs clusters; add the clause sweep::cluster<X, Y, Z>");
  static_assert(What != Missing::cooperative,
                "sweep: sync_grid() needs all blocks resident; add the clause sweep::cooperative");
}

template <std::size_t N>
struct Message {
  char text[N]{};  // NOLINT(modernize-avoid-c-arrays): g++ prints this as a string
};

// After a static_assert, g++ would also refuse the caller's structured binding. A member that is not there stops it at
// one error, which quotes the message. clang cuts such a quotation short, but stops at a class's static_assert.
#define SWEEP_NO_LAYOUT "sweep: thread.shared() needs a layout; add the clause sweep::shared<Struct>"
template <class Layout, auto Why = Message<sizeof SWEEP_NO_LAYOUT>{SWEEP_NO_LAYOUT}>
struct NoLayout {
#ifdef __clang__
  static_assert(!std::same_as<Layout, NoSharedMemory>, SWEEP_NO_LAYOUT);
#endif
};
#undef SWEEP_NO_LAYOUT

}  // namespace detail

/// A body's first argument. Indices come x first: an array for a structured binding, or a plain value at rank 1.
template <class Declaration>
class Thread {
  static constexpr const Contract& contract = Declaration::contract;
  using Coordinate = Value<std::conditional_t<contract.u32_coordinates, std::uint32_t, std::int64_t>, detail::InKernel>;
  using Missing = detail::Missing;

 public:
  /// In the block.
  [[nodiscard]] auto index() const { return on_each_axis(thread_index); }
  [[nodiscard]] auto block_index() const {
    return on_each_axis([](int axis) { return built_in({"blockIdx."}, axis); });
  }

  [[nodiscard]] auto global_index() const {
    return on_each_axis(
        [](int axis) { return built_in({"blockIdx."}, axis) * threads_along(axis) + thread_index(axis); });
  }

  /// The block's extents in threads, and the grid's in blocks.
  [[nodiscard]] auto block_extent() const { return on_each_axis(threads_along); }
  [[nodiscard]] auto grid_extent() const {
    return on_each_axis([](int axis) { return built_in({"gridDim."}, axis); });
  }

  /// A tuple of the layout's fields, not initialised. Arrays are views, of one rank for each level of nesting.
  [[nodiscard]] auto shared() const {
    using Layout = typename Declaration::SharedLayout;
    if constexpr (std::same_as<Layout, detail::NoSharedMemory>) {
      return detail::NoLayout<Layout>::fields;
    } else {
      return []<class... Fields>(detail::TypeList<Fields...>) {
        [[maybe_unused]] std::size_t field = 0;
        [[maybe_unused]] const auto next = [&]<class Described>(Described) {
          const std::size_t offset = Declaration::contract.shared_offsets[field++];
          return Described::view(detail::Trace::current().pointer(
              detail::Opcode::shared, detail::layout_of<typename Described::Item>(), offset));
        };
        return std::tuple<decltype(next(detail::SharedField<Fields>{}))...>{next(detail::SharedField<Fields>{})...};
      }(detail::shared_fields<Layout>());
    }
  }

  /// The launch's dynamic shared memory, as many whole Ts as it holds.
  template <Element T>
  [[nodiscard]] KernelView<T, 1> dynamic_shared(std::type_identity<T> /*item*/ = {}) const {
    using namespace detail;
    require_clause<!Declaration::has(ClauseKind::dynamic_shared)                    ? Missing::dynamic_shared
                   : (contract.dynamic_shared.alignment < std::int64_t{alignof(T)}) ? Missing::alignment
                                                                                    : Missing::nothing>();
    const KernelIndex bytes = recorded<std::uint32_t>(Opcode::built_in, {}, {"dynamic_bytes"});
    return {Trace::current().pointer(Opcode::dynamic_shared, layout_of<T>(), 0),
            {bytes / c<std::int64_t{sizeof(T)}>},
            {c<1>}};
  }

  void sync_block() const { detail::record_marker(detail::Opcode::barrier, {"__syncthreads"}); }

  void sync_cluster() const {
    detail::require_clause<contract.cluster ? Missing::nothing : Missing::cluster>();
    detail::record_marker(detail::Opcode::barrier, {"sync_cluster"});
  }

  void sync_grid() const {
    detail::require_clause<contract.cooperative ? Missing::nothing : Missing::cooperative>();
    detail::record_marker(detail::Opcode::grid_barrier);
  }

  // Inclusive, in the order of the threads' ranks, x fastest. Every thread of the block, or the warp, must call them.
  template <detail::Operand X, class Op>
  [[nodiscard]] auto block_scan(const X& x, const Op& op) const {
    return collective(detail::Opcode::block_collective, {"scan_block"}, x, op);
  }

  /// Every thread gets the total.
  template <detail::Operand X, class Op>
  [[nodiscard]] auto block_reduce(const X& x, const Op& op) const {
    return collective(detail::Opcode::block_collective, {"reduce_block"}, x, op);
  }

  template <detail::Operand X, class Op>
  [[nodiscard]] auto warp_scan(const X& x, const Op& op) const {
    return collective(detail::Opcode::warp_collective, {"warp_scan"}, x, op);
  }

 private:
  static Coordinate built_in(detail::Name name, int axis) {
    name[std::string_view(name.data()).size()] = "xyz"[axis];
    return detail::recorded<std::uint32_t>(detail::Opcode::built_in, {}, name);
  }

  static Coordinate thread_index(int axis) { return built_in({"threadIdx."}, axis); }

  static Coordinate threads_along(int axis) {
    return contract.has_exact_block() ? Coordinate(constant(contract.block[axis])) : built_in({"blockDim."}, axis);
  }

  static auto on_each_axis(const auto& f) {
    if constexpr (contract.rank == 2) return std::array<Coordinate, 2>{f(0), f(1)};
    else if constexpr (contract.rank == 3) return std::array<Coordinate, 3>{f(0), f(1), f(2)};
    else return Coordinate(f(0));
  }

  // Sums and products are kept in the type that `a + b` is computed in, so that a sum of bools counts.
  template <class X, class Op>
  static auto collective(detail::Opcode opcode, const detail::Name& name, const X& x, const Op& op) {
    using namespace detail;
    using Item = ElementOf<X>;
    using T = typename std::conditional_t<Scalar<Item> && (std::same_as<Op, Plus> || std::same_as<Op, Times>),
                                          ComputedOf<Item>, std::type_identity<Item>>::type;
    const ValueId operand = packed<T>(x);
    return unpacked<T>(record_whole<T>(opcode, {operand, embed_operator<T>(op)}, name));
  }
};

/// `thread.template dynamic_shared<T>()` without the keyword: `thread.dynamic_shared(sweep::of<T>)`.
template <class T>
inline constexpr std::type_identity<T> of{};

}  // namespace sweep
