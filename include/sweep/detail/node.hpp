// An expression without its types: immutable nodes, shared by every expression that uses them.
#pragma once

#include <memory>
#include <vector>

#include "sweep/detail/axes.hpp"
#include "sweep/detail/host_context.hpp"
#include "sweep/detail/region.hpp"
#include "sweep/detail/trace.hpp"

namespace sweep::detail {

/// A chunk of one node's items on the host, and the fault of each.
struct Column {
  const void* items;
  const HostFault* faults;
};

/// A function of each item, in the form that each device needs.
class MapBody {
 public:
  virtual ~MapBody() = default;

  virtual Function trace(Code& code) const = 0;

  /// `faults` is null when no result can be faulty.
  virtual void run(const Column* operands, void* results, HostFault* faults, int count) const = 0;
};

/// The loop is `state = advance(state, items...)`. To run it in parallel, a stretch of items is summed up as a carry.
struct ScanCode {
  const Layout* carry = nullptr;
  Function advance;  // (state, items...) -> state
  Function enter;    // (items...) -> carry
  Function join;     // (carry, carry) -> carry
  Function resume;   // (state, carry) -> state
  Function neutral;  // () -> carry; empty where the operator has no identity

  // For a stretch in which the scan starts anew. Both are empty where a carry is a state.
  Function restart;  // (state) -> the carry that ends in that state, whatever came before
  Function finish;   // (a carry that begins with one of those) -> state
};

/// A scan's operands are its items, then the flags that restart it if `has_heads`, then its first state if `has_init`.
struct ScanForm {
  bool exclusive = false;
  bool reverse = false;
  bool has_heads = false;
  bool has_init = false;

  [[nodiscard]] std::size_t items_among(std::size_t operands) const {
    return operands - (has_heads ? 1 : 0) - (has_init ? 1 : 0);
  }

  bool operator==(const ScanForm&) const = default;
};

/// Consecutive items of a scan on the host. They belong to `lines` lines in turn.
struct ScanChunk {
  const Column* operands;
  void* results;
  int count;
  ScanForm form;
  void* states;       // one for each line, with room for twice a result's size
  const void* inits;  // one for each item; null where a line starts from its first item
  const bool* heads;  // which items start anew; null if none does
  std::int64_t lines;
  std::int64_t line;  // of the first item in the scan's direction
};

class ScanBody {
 public:
  virtual ~ScanBody() = default;

  virtual ScanCode trace(Code& code) const = 0;

  /// Gives the operator's first fault, and leaves that item's place in `faulty_item`.
  virtual HostFault run(const ScanChunk& chunk, int& faulty_item) const = 0;
};

/// A scalar that is an argument of a prepared function.
struct ScalarArgument {
  int index = -1;
  void (*convert)(const void* argument, void* scalar) = nullptr;
};

/// No two items of such a scatter share a place, and places are integers of any type.
inline constexpr Name distinct_places{"distinct"};

/// Operands that are read item by item have the node's own shape, or a single item.
struct Node {
  enum class Kind : std::uint8_t {
    source,     // `region`
    iota,       // `first` and `strides`
    view,       // of its operand's items, by `first` and `strides`
    neighbour,  // its operand's item `first` places on, or the nearest that there is
    reshape,
    edge,   // whether an item is at that `end` of its line. An operand only lends its length
    marks,  // the same for segments. operands: their offsets, and perhaps one that lends its length
    map,    // operands: the body's arguments. A scalar is a map of none
    scan,
    filter,   // operands: the items and the mask. It keeps at most `first`, if that is above 0
    ends,     // the item at that `end` of each line. A second operand stands in for it if there is none
    scatter,  // operands: a base, places in it, and the items that `map` combines with those places

    // The two halves of a radix sort, for a GPU. The items begin with their key.
    digit_counts,  // operands: zeros, and the items. For each of the key's `first` low digits, a count of each value
    digit_order,   // operands: the items and their counts. The items in the stable order of the key's digit `first`
  };

  /// The direction of the loop that computes the items, if they cannot be worked out from memory one by one.
  enum class Loop : std::uint8_t { no_loop, forward, reverse };

  Kind kind{};
  const Layout* element = nullptr;
  Shape shape;
  bool data_dependent = false;  // then the shape is an upper bound
  Loop loop = Loop::no_loop;
  int depth = 0;
  std::vector<NodePtr> operands;

  Region region;
  std::int64_t first = 0;
  Strides strides{};
  Along along;
  End end = End::first;
  std::shared_ptr<const MapBody> map;
  std::shared_ptr<const ScanBody> scan;
  ScanForm form;
  ScalarArgument argument;
  int digit_bits = 0;
  Name atomic{};   // how a GPU combines a scatter's items: a function, or `distinct_places`. Empty for the host
  NodePtr on_gpu;  // the same items, in the form that a GPU computes

  /// The shape, or a ShapeError if only the data can tell it.
  [[nodiscard]] const Shape& known_shape() const;

  [[nodiscard]] bool is_single() const { return !data_dependent && shape.size() == 1; }

  /// Where its items lie once they are in memory.
  [[nodiscard]] Strides stored_strides() const {
    return kind == Kind::source ? region.strides : shape.row_major_strides();
  }
};

}  // namespace sweep::detail
