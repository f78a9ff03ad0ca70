// What a kernel needs of a launch, and what a launch asks for, as plain data.
#pragma once

#include <string_view>

#include "sweep/error.hpp"
#include "sweep/limits.hpp"

namespace sweep {

struct DynamicSharedRange {
  std::int64_t min_bytes = 0;
  std::int64_t max_bytes = 0;
  std::int64_t alignment = 16;
};

struct Contract {
  std::string_view name;
  int rank = 1;
  Extents block{0, 0, 0};        // zeros if each launch chooses
  std::int64_t max_threads = 0;  // the block's product, if it is exact
  std::int64_t shared_bytes = 0;
  std::int64_t shared_alignment = 1;
  DynamicSharedRange dynamic_shared{};
  std::optional<Extents> cluster{};
  bool cooperative = false;
  Architecture min_sm = oldest_architecture;
  bool u32_coordinates = false;
  int parameter_count = 0;
  int requirement_count = 0;

  [[nodiscard]] constexpr bool has_exact_block() const { return block != Extents{0, 0, 0}; }
};

/// A geometry's numbers.
struct LaunchRequest {
  enum class Unit : std::uint8_t { blocks, clusters, items };

  Unit unit = Unit::blocks;
  Extents counts{};
  std::optional<Extents> threads{};
  std::optional<std::int64_t> shared_bytes{};
};

/// What the driver would be asked for.
struct LaunchShape {
  Extents grid{};
  Extents block{};
  std::int64_t dynamic_shared_bytes = 0;
  bool is_empty = false;  // it covers no items
};

/// What only the compiled kernel can tell.
struct FunctionFacts {
  std::int64_t max_threads = 1024;
  std::int64_t static_shared_bytes = 0;
  std::int64_t reserved_shared_bytes = 0;  // at the front of dynamic shared memory
  std::optional<Extents> cluster{};
};

/// How much of a launch can run at once.
struct Residency {
  std::int64_t blocks_per_multiprocessor = 0;
  std::optional<std::int64_t> active_clusters{};  // empty if the driver rejects the cluster
};

struct Violation {
  enum class Kind : std::uint8_t {
    // On any CUDA device:
    zero_extent,
    negative_extent,
    product_overflow,
    grid_too_large,
    block_too_large,
    too_many_threads,
    // By the contract:
    block_mismatch,
    thread_budget,
    dynamic_shared_out_of_range,
    cluster_does_not_divide_grid,
    coordinates_overflow,
    // On this device, with this function:
    needs_gpu,
    compute_capability,
    no_cooperative_launch,
    no_cluster_launch,
    function_thread_limit,
    shared_overflow,
    shared_over_portable_limit,
    shared_over_opt_in_limit,
    cluster_too_large,
    cluster_mismatch,
    cluster_not_compiled_in,
    cluster_rejected,
    cluster_not_resident,
    cooperative_too_large,
    // At each launch:
    other_device,
    other_context,
    strided_pointer,
    requirement_false,
    requirement_overflow,
  };

  Kind kind{};
  std::int64_t asked = 0;
  std::int64_t limit = 0;
  int axis = -1;               // 0 for x; -1 where the rule is not about one axis
  std::string_view subject{};  // "grid", "block" or "cluster"
  Extents shape{};             // the subject's
};

/// A launch that was refused before it reached the driver.
class LaunchError : public Error {
 public:
  using Kind = Violation::Kind;

  /// `detail` is the message for the kinds that have no numbers.
  LaunchError(std::string_view kernel, const Violation& violation, std::string_view detail = {});

  [[nodiscard]] Kind kind() const { return violation_.kind; }
  [[nodiscard]] const Violation& violation() const { return violation_; }

 private:
  Violation violation_;
};

}  // namespace sweep
