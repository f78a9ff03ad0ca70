// A request, split in two: the structure from which a plan follows, and the arguments of this one run.
#pragma once

#include <boost/container/small_vector.hpp>

#include "sweep/detail/plan.hpp"

namespace sweep::dsl {

using namespace detail;

struct Vertex {
  Node::Kind kind{};
  const Layout* element = nullptr;
  int length = none;  // a number. Equal lengths share one; none where it depends on the data
  boost::container::small_vector<int, 4> operands;

  int region = none;
  int first = none;  // numbers: the node's `first`, and one past the last item that a view reads
  int end_of_view = none;
  Addressing addressing;
  int line = none;
  End end = End::first;  // for a neighbour that is `adjacent`, the end towards which it lies
  bool adjacent = false;
  bool read_apart = false;  // other items than its own read it
  int digit = 0;
  int digit_bits = 0;
  Function map;
  ScanCode scan;
  ScanForm form;
  Name atomic{};
  std::vector<int> tables;
};

struct GraphTable {
  int vertex;
  bool row_major;  // otherwise it is a source with strides of its own
};

struct GraphOutput {
  enum class Overlap : std::uint8_t { none, same_items, other };

  int vertex = none;
  int region = none;
  int capacity = none;  // a number
  Addressing addressing{};
  bool may_overflow = false;  // only the data can tell whether the items fit
  bool staged = false;        // a GPU writes it through a buffer of its own
  Overlap overlap = Overlap::none;
  int overlapped = none;  // the source with the same items
};

/// Holds no address and no exact length, so every request with an equal graph can use the same plan.
struct Graph {
  std::vector<Vertex> vertices;  // operands come before their users
  std::vector<GraphOutput> outputs;
  std::vector<GraphTable> tables;
  std::vector<Line> lines;
  Code code;
  bool streams = false;

  /// For each number that is a length: 0 and 1 as they are, and any other rounded up to a power of two.
  std::vector<std::uint64_t> size_classes;

  /// The numbers that every job has.
  static constexpr int one = 0;

  [[nodiscard]] std::int64_t most_of(int length) const {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(size_classes[length], 1ULL << 62));
  }

  [[nodiscard]] Digest digest(std::span<const TileShape> tiles, const DeviceLimits* gpu) const;
};

/// Traces each node, and leaves the run's arguments in `job`.
Graph build_graph(std::span<const Output> outputs, bool on_gpu, Job& job);

}  // namespace sweep::dsl
