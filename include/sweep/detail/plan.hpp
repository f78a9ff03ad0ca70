// A plan is plain data: dsl/ makes it and jit/ runs it. It names its arrays and numbers by index, so one plan serves
// every run with the same structure.
#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <string>
#include <vector>

#include "sweep/detail/flat_region.hpp"
#include "sweep/detail/launch_numbers.hpp"
#include "sweep/detail/request.hpp"
#include "sweep/detail/status.hpp"

namespace sweep::detail {

/// How a kernel may address some items.
enum class Access : std::uint8_t {
  aligned,
  contiguous,
  strided,       // along one axis
  aligned_rows,  // the last axis is contiguous, and each of its rows is `aligned`
  repeated,      // the last axis repeats one item, a multiple of `most_columns` times
  transposed,    // the last axis but one is contiguous
  scattered,
};

inline constexpr int vector_bytes = 16;  // what `aligned` promises
inline constexpr int most_columns = 4;   // that one thread of a matrix's tile owns

inline constexpr int long_run = 128;

struct Addressing {
  Access access = Access::aligned;
  bool repeats = false;    // some axis has a stride of 0
  bool long_runs = false;  // the last axis repeats one item at least `long_run` times
  int rank = 1;
  int axes = none;         // the job's, unless the items are packed
  int row = none;          // if they are transposed: a line that is as wide as their rows
  std::uint64_t even = 0;  // bit k: they lie evenly spaced along each of the plan's line k

  [[nodiscard]] bool is_packed() const { return access < Access::strided; }
};

/// What a plan may know of a number that changes from run to run.
struct Measure {
  std::int64_t at_most;  // exact up to `exact_up_to`, and otherwise the next power of two
  std::int64_t factor;   // a power of two that divides it

  static constexpr std::int64_t exact_up_to = 128;

  [[nodiscard]] bool is_exact() const { return at_most <= exact_up_to || at_most == factor; }
};

/// The lines along one axis. One line through all items, in row-major order, is `none`.
struct Line {
  int stride;  // numbers
  int extent;
  int period;
  Measure stride_size;
  Measure extent_size;
  bool repeats;  // there are more items than a period

  // For rows, which have a stride of 1. Bit k: they divide, or equal, the stride of line k.
  std::uint64_t divides = 0;
  std::uint64_t equals = 0;

  [[nodiscard]] bool is_row() const { return stride_size.at_most == 1; }
};

constexpr bool has_bit(std::uint64_t bits, int line) { return line >= 0 && line < 64 && (bits >> line & 1) != 0; }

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
  Addressing addressing{};
  int room = none;  // a temporary's
};

/// Memory that temporaries take in turn.
struct Room {
  int capacity;  // a number
  int item_bytes;
};

/// Items that a traced function looks up.
struct StoredTable {
  int buffer = none;
  Quantity length;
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
  enum class Kind : std::uint8_t { load, iota, map, scan, filter, edge, marks };

  Kind kind{};
  int vertex = none;
  const Layout* element = nullptr;
  int domain = root_domain;
  std::vector<int> operands;  // earlier steps, in the node's order
  bool may_be_faulty = false;

  // A load's or an iota's item i is number `i + shift` of `count`, or the nearest. Marks read `count` offsets.
  int buffer = none;
  int first = none;  // a number: the first item of a load, or the first value of an iota
  Addressing addressing;
  int shift = none;  // a number
  Quantity count;
  int beside = none;  // a load whose next item towards `end` this is

  int line = none;  // of a scan or an edge
  End end = End::first;
  int restart = none;  // the edge at which a scan starts anew
};

struct Store {
  enum class Kind : std::uint8_t {
    items,
    ends,     // where `edge` is set; after a filter, the last item. `other` is the step for no items, if there is one
    scatter,  // `other` is the step of the places, and `vertex` has the function that combines
    count,    // only the length of its domain
  };

  Kind kind{};
  int step = none;
  int buffer = none;
  int domain = root_domain;
  int edge = none;
  int other = none;
  int vertex = none;
  bool only_ends_fault = false;  // its step is a map of what the ends hold, and means nothing elsewhere
};

/// How a pass's items are shared out among a GPU's threads.
enum class Schedule : std::uint8_t {
  flat,        // a thread owns consecutive items
  whole_rows,  // the same, in tiles of whole rows, which wait for no other
  matrix,      // tiles of rows and columns
  columns,     // a thread walks down whole columns
  striped,     // a thread owns items that lie a block apart
  digits,      // one half of a radix sort
};

struct PassKernel {
  Module module;
  Schedule schedule = Schedule::flat;
  TileShape tile{};
  int rows = 0;     // of a matrix's tile. For whole rows, how many of them keep a tile aligned
  int columns = 0;  // the same. For whole columns, those of one thread
  int lanes = 0;    // for whole columns: the threads of one plane, if they scan across it
  int line = none;  // of whole rows
  std::int64_t shared_bytes = 0;
  int carry_words = 0;      // that a tile publishes
  bool looks_left = false;  // a matrix's tiles pass carries along its rows
};

/// One loop over a domain, in one direction: on a GPU, one launch.
struct Pass {
  enum class Kind : std::uint8_t { loop, digit_counts, digit_order };

  Kind kind = Kind::loop;
  Quantity length;
  int bound = none;  // a number that the length cannot exceed
  int down = none;   // the line whose stride is the width of the items as a matrix
  bool reverse = false;
  bool chunked = false;         // its kernel takes a Chunk of the items, with the carries of those before
  bool only_last = false;       // nothing but the last item matters
  bool in_place = false;        // a store overwrites a load
  bool needs_no_fault = false;  // it overwrites an input, which a failed run must leave alone
  std::vector<Domain> domains{Domain{}};
  std::vector<Step> steps;
  std::vector<Store> stores;
  std::vector<int> tables;
  std::vector<Check> checks;        // if one fails, the pass has no items
  std::vector<Check> final_checks;  // of the lengths that it found
  std::string reason;               // why it is not part of an earlier pass
  PassKernel kernel;                // empty in a plan for the host

  [[nodiscard]] bool has(Step::Kind wanted) const { return std::ranges::count(steps, wanted, &Step::kind) > 0; }
  [[nodiscard]] bool has(Store::Kind wanted) const { return std::ranges::count(stores, wanted, &Store::kind) > 0; }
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
  std::vector<Room> rooms;
  std::vector<Line> lines;
  std::vector<StoredTable> tables;
  std::vector<Copy> copies;  // these run first
  std::vector<Pass> passes;
  std::vector<Written> outputs;
  int length_slots = 0;
  bool may_fault = false;
  bool overwrites_input = false;
  bool streams = false;  // its large buffers may stay in host memory

  [[nodiscard]] bool has_report() const { return may_fault || length_slots > 0; }
  [[nodiscard]] bool guards_inputs() const { return !passes.empty() && passes.back().needs_no_fault; }

  /// Calls `f` with each buffer that a pass reads or writes.
  template <class F>
  void for_each_buffer(const Pass& pass, const F& f) const {
    for (const Step& step : pass.steps)
      if (step.buffer != none) f(step.buffer);
    for (const Store& store : pass.stores)
      if (store.buffer != none) f(store.buffer);
    for (const int table : pass.tables) f(tables[table].buffer);
  }
};

/// A scalar that a prepared function's argument sets.
struct BoundScalar {
  int vertex;
  std::size_t place;  // in the job's parameters
};

/// Every run makes one, so a small pipeline's takes a single allocation.
struct Job {
  template <class T, std::size_t Usual>
  using List = boost::container::small_vector<T, Usual>;

  Job() {}  // NOLINT(modernize-use-equals-default): `make_shared` would first zero the lists' room

  const Plan* plan = nullptr;
  const void* launches = nullptr;  // a prepared job's, which jit/ has checked
  std::optional<Device> prepared_for;
  List<std::shared_ptr<const void>, 4> owners;  // of those, and of every node and array
  List<const Node*, 8> nodes;                   // by vertex
  std::vector<const Node*> tables;
  std::vector<Axes> axes;
  List<std::int64_t, 8> numbers;
  List<std::byte, 32> parameters;
  std::vector<BoundScalar> scalars;
  List<FlatRegion, 3> regions;  // the inputs, then one for each output
};

/// What one launch of a pass takes.
struct Footprint {
  std::int64_t blocks;
  std::uint64_t scratch_bytes;
};

/// `items` are those of a chunk; by default, all.
Footprint footprint_of(const Pass& pass, const Job& job, std::optional<std::int64_t> items = {});

}  // namespace sweep::detail
