// Every numeric rule of a launch, once. The compiler runs them on the numbers in the types, and each launch on all.
#pragma once

#include <initializer_list>

#include "sweep/kernels/contract.hpp"

namespace sweep {

using Verdict = std::optional<Violation>;

namespace detail {

using Rule = Violation::Kind;

constexpr Verdict first_of(std::initializer_list<Verdict> verdicts) {
  for (const Verdict& verdict : verdicts)
    if (verdict) return verdict;
  return std::nullopt;
}

constexpr Verdict refuse_if(bool broken, const Violation& violation) {
  return broken ? Verdict(violation) : std::nullopt;
}

constexpr Verdict at_most(Rule rule, std::int64_t asked, std::int64_t limit, std::string_view subject = {},
                          Extents shape = {}) {
  return refuse_if(asked > limit, {rule, asked, limit, -1, subject, shape});
}

/// The first axis on which `holds(shape's, other's)` is false.
constexpr Verdict on_each_axis(Rule rule, std::string_view subject, Extents shape, Extents other, auto holds) {
  for (int axis = 0; axis < 3; ++axis)
    if (!holds(shape[axis], other[axis])) return Violation{rule, shape[axis], other[axis], axis, subject, shape};
  return std::nullopt;
}

inline constexpr auto is_at_most = [](std::int64_t a, std::int64_t b) { return a <= b; };
inline constexpr auto is_equal = [](std::int64_t a, std::int64_t b) { return a == b; };

constexpr std::int64_t divide_up(std::int64_t n, std::int64_t d) { return n / d + (n % d != 0 ? 1 : 0); }

constexpr std::int64_t saturating_product(std::int64_t a, std::int64_t b) {
  return Extents{a, b}.checked_product().value_or(INT64_MAX);
}

}  // namespace detail

// 4 x 0 has a zero extent; 2^40 x 2^40 overflows.
constexpr Verdict check_extents(std::string_view subject, Extents shape, bool may_be_empty = false) {
  using namespace detail;
  return first_of({on_each_axis(Rule::negative_extent, subject, shape, {}, [](std::int64_t n, auto) { return n >= 0; }),
                   on_each_axis(Rule::zero_extent, subject, shape, {},
                                [&](std::int64_t n, auto) { return n != 0 || may_be_empty; }),
                   refuse_if(!shape.checked_product(), {Rule::product_overflow, 0, INT64_MAX, -1, subject, shape})});
}

// 32 x 32 fits any device; 33 x 32 and 1 x 1 x 65 do not.
constexpr Verdict check_block(Extents block, const DeviceLimits& limits = {}) {
  using namespace detail;
  if (const Verdict verdict = check_extents("block", block)) return verdict;
  return first_of({on_each_axis(Rule::block_too_large, "block", block, limits.block, is_at_most),
                   at_most(Rule::too_many_threads, block.product(), limits.threads_per_block, "block", block)});
}

constexpr Verdict check_grid(Extents grid, const DeviceLimits& limits = {}) {
  using namespace detail;
  return first_of(
      {check_extents("grid", grid), on_each_axis(Rule::grid_too_large, "grid", grid, limits.grid, is_at_most)});
}

// 16 x 16 fits a budget of 256 threads; 17 x 16 does not.
constexpr Verdict check_thread_budget(Extents block, std::int64_t budget) {
  return detail::at_most(detail::Rule::thread_budget, block.product(), budget, "block", block);
}

// Static memory cannot opt in, and neither can a device whose opt-in limit is no higher.
constexpr Verdict check_shared_bytes(std::int64_t static_bytes, std::int64_t dynamic_bytes,
                                     const DeviceLimits& limits) {
  using namespace detail;
  std::int64_t total = 0;
  if (__builtin_add_overflow(static_bytes, dynamic_bytes, &total))
    return Violation{Rule::shared_overflow, dynamic_bytes, static_bytes};
  const bool can_opt_in = limits.shared_bytes_opt_in > limits.shared_bytes_portable;
  return first_of(
      {at_most(Rule::shared_over_portable_limit, can_opt_in ? static_bytes : total, limits.shared_bytes_portable),
       can_opt_in ? at_most(Rule::shared_over_opt_in_limit, total, limits.shared_bytes_opt_in) : std::nullopt});
}

/// The launch that a request stands for. Only for a request whose block and counts have passed their checks.
constexpr LaunchShape shape_of(const Contract& contract, const LaunchRequest& request) {
  LaunchShape shape{request.counts, request.threads.value_or(contract.block),
                    request.shared_bytes.value_or(contract.dynamic_shared.min_bytes)};
  const Extents cluster = contract.cluster.value_or(Extents{});
  for (int axis = 0; axis < 3 && request.unit != LaunchRequest::Unit::blocks; ++axis) {
    std::int64_t clusters = request.counts[axis];
    shape.is_empty |= clusters == 0;
    if (request.unit == LaunchRequest::Unit::items)
      clusters = detail::divide_up(detail::divide_up(clusters, shape.block[axis]), cluster[axis]);
    shape.grid[axis] = detail::saturating_product(clusters, cluster[axis]);
  }
  if (shape.is_empty) shape.grid = cluster;
  return shape;
}

/// The rules of any CUDA device, and of the contract.
constexpr Verdict check_geometry(const Contract& contract, const LaunchRequest& request) {
  using namespace detail;
  const bool covers = request.unit == LaunchRequest::Unit::items;
  if (const Verdict verdict = first_of({check_block(request.threads.value_or(contract.block)),
                                        check_extents(covers ? "cover" : "grid", request.counts, covers)}))
    return verdict;

  const LaunchShape shape = shape_of(contract, request);
  if (const Verdict verdict = check_grid(shape.grid)) return verdict;
  const auto [least, most, alignment] = contract.dynamic_shared;
  const std::int64_t bytes = shape.dynamic_shared_bytes;
  const Extents threads{shape.grid.x * shape.block.x, shape.grid.y * shape.block.y, shape.grid.z * shape.block.z};
  constexpr std::int64_t coordinates = std::int64_t{1} << 32;
  return first_of({
      contract.has_exact_block() ? on_each_axis(Rule::block_mismatch, "block", shape.block, contract.block, is_equal)
                                 : check_thread_budget(shape.block, contract.max_threads),
      refuse_if(bytes < least || bytes > most,
                {Rule::dynamic_shared_out_of_range, bytes, bytes < least ? least : most, -1, {}, {least, most}}),
      on_each_axis(Rule::cluster_does_not_divide_grid, "grid", shape.grid, contract.cluster.value_or(Extents{}),
                   [](std::int64_t blocks, std::int64_t cluster) { return blocks % cluster == 0; }),
      contract.u32_coordinates ? on_each_axis(Rule::coordinates_overflow, "grid", threads,
                                              {coordinates, coordinates, coordinates}, is_at_most)
                               : std::nullopt,
  });
}

/// What a device must have for the kernel to be compiled at all. The contract's largest shared memory must fit.
constexpr Verdict check_features(const Contract& contract, const DeviceLimits& limits) {
  using namespace detail;
  const Extents cluster = contract.cluster.value_or(Extents{});
  const bool is_static = contract.shared_bytes <= limits.shared_bytes_portable;
  return first_of({
      at_most(Rule::compute_capability, contract.min_sm.number, limits.architecture.number),
      refuse_if(contract.cooperative && !limits.cooperative_launch, {Rule::no_cooperative_launch}),
      refuse_if(contract.cluster && limits.cluster_blocks == 0,
                {Rule::no_cluster_launch, 0, limits.architecture.number}),
      contract.cluster ? at_most(Rule::cluster_too_large, cluster.product(), limits.cluster_blocks, "cluster", cluster)
                       : std::nullopt,
      is_static ? check_shared_bytes(contract.shared_bytes, contract.dynamic_shared.max_bytes, limits)
                : check_shared_bytes(0, contract.shared_bytes + contract.dynamic_shared.max_bytes, limits),
  });
}

constexpr Verdict check_device(const Contract& contract, const LaunchShape& shape, const DeviceLimits& limits) {
  return detail::first_of(
      {check_features(contract, limits), check_grid(shape.grid, limits), check_block(shape.block, limits)});
}

constexpr Verdict check_function(const Contract& contract, const LaunchShape& shape, const DeviceLimits& limits,
                                 const FunctionFacts& function) {
  using namespace detail;
  const Extents cluster = contract.cluster.value_or(Extents{});
  return first_of({
      at_most(Rule::function_thread_limit, shape.block.product(), function.max_threads, "block", shape.block),
      check_shared_bytes(function.static_shared_bytes,
                         function.reserved_shared_bytes + contract.dynamic_shared.max_bytes, limits),
      refuse_if(contract.cluster && !function.cluster, {Rule::cluster_not_compiled_in, 0, 0, -1, "cluster", cluster}),
      on_each_axis(Rule::cluster_mismatch, "cluster", cluster, function.cluster.value_or(cluster), is_equal),
  });
}

// clusters(2, 3) of 2 x 2 is 24 blocks, all of which a cooperative launch must hold at once.
constexpr Verdict check_residency(const Contract& contract, const LaunchShape& shape, const DeviceLimits& limits,
                                  const Residency& residency) {
  using namespace detail;
  std::int64_t capacity = residency.blocks_per_multiprocessor * limits.multiprocessors;
  if (contract.cluster) {
    if (residency.active_clusters.value_or(0) == 0)
      return Violation{residency.active_clusters ? Rule::cluster_not_resident : Rule::cluster_rejected,
                       contract.cluster->product(),
                       0,
                       -1,
                       "cluster",
                       *contract.cluster};
    capacity = residency.active_clusters.value_or(0) * contract.cluster->product();
  }
  return contract.cooperative ? at_most(Rule::cooperative_too_large, shape.grid.product(), capacity, "grid", shape.grid)
                              : std::nullopt;
}

/// The most that a device's threads and shared memory allow. A compiled kernel's registers may allow less.
constexpr Residency best_residency(const Contract& contract, const LaunchShape& shape, const DeviceLimits& limits) {
  const std::int64_t blocks =
      limits.resident_blocks(shape.block.product(), contract.shared_bytes + shape.dynamic_shared_bytes);
  return {blocks, blocks * limits.multiprocessors / contract.cluster.value_or(Extents{}).product()};
}

/// Every rule that needs no compiled kernel, for a GPU that need not be present.
constexpr Verdict check_launch(const Contract& contract, const LaunchRequest& request, const DeviceLimits& limits) {
  if (const Verdict verdict = check_geometry(contract, request)) return verdict;
  const LaunchShape shape = shape_of(contract, request);
  if (const Verdict verdict = check_device(contract, shape, limits)) return verdict;
  return check_residency(contract, shape, limits, best_residency(contract, shape, limits));
}

}  // namespace sweep
