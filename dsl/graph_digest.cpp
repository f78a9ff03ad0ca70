// The key under which a graph's plan is cached. It must cover all that the planner and the emitters read.
#include "dsl/digest.hpp"
#include "dsl/graph.hpp"

namespace sweep::dsl {
namespace {

class Key {
 public:
  template <class... Parts>
  void add(const Parts&... parts) {
    (add_one(parts), ...);
  }

  [[nodiscard]] Digest digest() const { return digest_of(std::span(words_.data(), words_.size())); }

 private:
  void add_one(const Layout* layout) { add_one(reinterpret_cast<std::uintptr_t>(layout)); }
  void add_one(Function function) { add_one(std::uint64_t{function.first} << 32 | function.count); }
  void add_one(Measure size) { add(size.at_most, size.factor); }
  void add_one(const auto& number) { words_.push_back(static_cast<std::uint64_t>(number)); }

  void add_one(const Addressing& addressing) {
    add(addressing.access);
    if (!addressing.is_packed())
      add(addressing.repeats, addressing.long_runs, addressing.rank, addressing.row, addressing.even);
  }

  void add_one(const Vertex& vertex) {
    add(vertex.kind, vertex.element, vertex.length, vertex.operands.size());
    for (const int operand : vertex.operands) add(operand);
    if (vertex.kind == Node::Kind::map) return add(vertex.map);
    add(vertex.first, vertex.addressing, vertex.line, vertex.end, vertex.adjacent, vertex.digit, vertex.digit_bits);
    if (vertex.kind == Node::Kind::scatter) {
      add(vertex.map);
      for (const char letter : vertex.atomic) add(letter);
    }
    if (vertex.kind != Node::Kind::scan) return;
    const ScanCode& scan = vertex.scan;
    add(scan.carry, scan.advance, scan.enter, scan.join, scan.resume, scan.neutral, scan.restart, scan.finish);
    add(vertex.form.exclusive, vertex.form.reverse, vertex.form.has_heads, vertex.form.has_init);
  }

  boost::container::small_vector<std::uint64_t, 256> words_;
};

}  // namespace

Digest Graph::digest(std::span<const TileShape> tiles, const DeviceLimits* gpu) const {
  Key key;
  key.add(vertices.size(), outputs.size(), size_classes.size(), lines.size(), tables.size(), streams, gpu != nullptr);
  for (const Vertex& vertex : vertices) key.add(vertex);
  for (const GraphOutput& output : outputs)
    key.add(output.vertex, output.addressing, output.may_overflow, output.staged, output.overlap, output.overlapped);
  for (const Line& line : lines)
    key.add(line.stride, line.stride_size, line.extent_size, line.repeats, line.divides, line.equals);
  for (const GraphTable& table : tables) key.add(table.vertex, table.row_major);
  for (const std::uint64_t size : size_classes) key.add(size);
  const Digest instructions = digest_of(std::span(code.instructions));
  key.add(instructions[0], instructions[1]);
  if (gpu) {
    key.add(gpu->architecture.number, gpu->multiprocessors, gpu->threads_per_multiprocessor, gpu->shared_bytes_opt_in,
            gpu->shared_bytes_per_multiprocessor);
    for (const TileShape tile : tiles) key.add(tile.threads, tile.items);
  }
  return key.digest();
}

}  // namespace sweep::dsl
