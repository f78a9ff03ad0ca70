// An expression without its types: immutable nodes, shared by every expression that uses them.
#pragma once

#include <memory>
#include <vector>

#include "sweep/detail/region.hpp"
#include "sweep/detail/trace.hpp"

namespace sweep::detail {

/// A chunk of one node's items on the host, and which of them are faulty.
struct Column {
  const void* items;
  const bool* faults;
};

/// A function of each item, in the form that each device needs.
class MapBody {
 public:
  virtual ~MapBody() = default;

  virtual Function trace(Code& code) const = 0;

  /// `faults` is null when no result can be faulty.
  virtual void run(const Column* operands, void* results, bool* faults, int count) const = 0;
};

/// The loop is `state = advance(state, items...)`. To run it in parallel, a stretch of items is summed up as a carry.
struct ScanCode {
  const Layout* carry = nullptr;
  Function advance;  // (state, items...) -> state
  Function enter;    // (items...) -> carry
  Function join;     // (carry, carry) -> carry
  Function resume;   // (state, carry) -> state
  Function neutral;  // () -> carry; empty where the operator has no identity
};

struct ScanOrder {
  bool exclusive = false;
  bool reverse = false;
};

class ScanBody {
 public:
  virtual ~ScanBody() = default;

  virtual ScanCode trace(Code& code) const = 0;

  /// The first chunk starts from `init`, or from its first item if that is null. Later ones continue from `state`,
  /// which has room for two states. Returns whether the operator met a fault.
  virtual bool run(const Column* operands, void* results, int count, ScanOrder order, void* state, bool started,
                   const void* init) const = 0;
};

/// A scalar that is an argument of a prepared function.
struct ScalarArgument {
  int index = -1;
  void (*convert)(const void* argument, void* scalar) = nullptr;
};

struct Node;
using NodePtr = std::shared_ptr<const Node>;

struct Node {
  enum class Kind : std::uint8_t {
    source,  // `region`
    iota,    // from `first`
    map,     // operands: the body's arguments. A scalar is a map of none
    scan,    // operands: the items, then the first state if `has_init`
    filter,  // operands: the items and the mask
    slice,   // of computed items, from `first`
    last,
  };

  Kind kind{};
  const Layout* element = nullptr;
  Shape shape;
  bool data_dependent = false;  // then the shape is an upper bound
  int depth = 0;
  std::vector<NodePtr> operands;

  Region region;
  std::int64_t first = 0;
  std::shared_ptr<const MapBody> map;
  std::shared_ptr<const ScanBody> scan;
  ScanOrder order;
  bool has_init = false;
  ScalarArgument argument;

  /// The shape, or a ShapeError if only the data can tell it.
  [[nodiscard]] const Shape& known_shape() const;
};

// Each of these checks its operands' shapes, and throws a ShapeError.
NodePtr source_node(const Layout* element, Region region);
NodePtr scalar_node(const Layout* element, const void* value, Literals literals, ScalarArgument argument = {});
NodePtr iota_node(std::int64_t count);
NodePtr map_node(const Layout* element, std::shared_ptr<const MapBody> body, std::vector<NodePtr> operands);
NodePtr scan_node(const Layout* element, std::shared_ptr<const ScanBody> body, std::vector<NodePtr> items, NodePtr init,
                  ScanOrder order);
NodePtr filter_node(NodePtr items, NodePtr mask);
NodePtr slice_node(const NodePtr& items, std::int64_t first, std::int64_t count);
NodePtr last_node(NodePtr items);

}  // namespace sweep::detail
