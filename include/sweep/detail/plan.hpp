// A plan is plain data: dsl/ makes it and jit/ runs it. It names its arrays and numbers by index, so one plan serves
// every run with the same structure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sweep/detail/flat_region.hpp"
#include "sweep/detail/request.hpp"
#include "sweep/detail/status.hpp"

namespace sweep::detail {

/// How a kernel may address a buffer.
enum class Access : std::uint8_t { aligned, contiguous, strided, scattered };

inline constexpr int vector_bytes = 16;  // what `aligned` promises

/// A length: one of the job's numbers, or a slot of the run's Status if it depends on the data.
struct Quantity {
  int index = none;
  bool on_device = false;

  bool operator==(const Quantity&) const = default;
};

struct Check {
  Fault fault;
  Quantity left;
  Quantity right;

  bool operator==(const Check&) const = default;
};

struct Buffer {
  const Layout* element = nullptr;
  int capacity = none;  // a number
  int region = none;    // none for a temporary
  Access access = Access::aligned;
};

/// The items that a pass runs over, or those of them that a filter keeps.
struct Domain {
  int parent = none;
  int mask = none;         // a step
  int length_slot = none;  // where this pass leaves the number of items kept
};

inline constexpr int root_domain = 0;
inline constexpr int uniform = -1;  // the domain of a value that is the same for every item

/// One line of a pass's sequential loop.
struct Step {
  enum class Kind : std::uint8_t { load, iota, map, scan, filter };

  Kind kind{};
  int vertex = none;
  const Layout* element = nullptr;
  int domain = root_domain;
  std::vector<int> operands;  // earlier steps, in the node's order
  bool may_be_faulty = false;
  int buffer = none;
  int first = none;  // a number: the first item of a load, or the first value of an iota
  Access access = Access::aligned;
};

struct Store {
  int step = none;
  int buffer = none;
  bool only_last = false;
};

struct PassKernel {
  Module module;
  TileShape tile{};
  std::int64_t shared_bytes = 0;
  int carry_words = 0;

  /// A lone tile, and tiles without carries, wait for no other.
  [[nodiscard]] std::uint64_t scratch_bytes(std::uint64_t tiles) const {
    return tiles > 1 && carry_words > 0 ? 8 * (ticket_words + tree_nodes(tiles) * carry_words) : 0;
  }
};

/// One loop over a domain, in one direction: on a GPU, one launch.
struct Pass {
  Quantity length;
  int bound = none;  // a number that the length cannot exceed
  bool reverse = false;
  bool only_last = false;       // nothing but the last item matters
  bool in_place = false;        // a store overwrites a load
  bool needs_no_fault = false;  // it overwrites an input, which a failed run must leave alone
  std::vector<Domain> domains{Domain{}};
  std::vector<Step> steps;
  std::vector<Store> stores;
  std::vector<Check> checks;        // if one fails, the pass has no items
  std::vector<Check> final_checks;  // of the lengths that it found
  std::string reason;               // why it is not part of an earlier pass
  PassKernel kernel;                // empty in a plan for the host
};

/// An output that is an input as it stands.
struct Copy {
  int from = none;  // buffers
  int to = none;
  int count = none;  // a number
};

struct Written {
  int buffer = none;
  Quantity count;
};

struct Plan {
  std::vector<Buffer> buffers;
  std::vector<Copy> copies;  // these run first
  std::vector<Pass> passes;
  std::vector<Written> outputs;
  int length_slots = 0;
  bool may_fault = false;

  [[nodiscard]] bool has_report() const { return may_fault || length_slots > 0; }
  [[nodiscard]] bool guards_inputs() const { return !passes.empty() && passes.back().needs_no_fault; }
};

/// A scalar that a prepared function's argument sets.
struct BoundScalar {
  int vertex;
  std::size_t place;  // in the job's parameters
};

struct Job {
  std::shared_ptr<const Plan> plan;
  std::vector<std::shared_ptr<const void>> owners;  // of every node and array
  std::vector<const Node*> nodes;                   // by vertex
  std::vector<FlatRegion> regions;                  // the inputs, then one for each output
  std::vector<std::int64_t> numbers;
  std::vector<std::byte> parameters;
  std::vector<BoundScalar> scalars;
  std::optional<Device> prepared_for;
  std::shared_ptr<const void> launches;  // a prepared job's, which jit/ has checked
};

}  // namespace sweep::detail
