// The inputs' values. Each is a function of its index, so that the host and a GPU get the same.
#include "tests/bench/inputs.hpp"
#include "work.hpp"

namespace survey {
namespace {

class Filler {
 public:
  Filler(const Buffer& buffer, const Arena& arena) : buffer_(buffer), arena_(arena) {}

  /// Integers take their whole range, and floats that from -1 to 1.
  [[nodiscard]] Work values() const {
    switch (buffer_.type) {
      case Type::boolean: return flags(0.5);
      case Type::f16: return floats<sw::half>();
      case Type::f32: return floats<float>();
      case Type::f64: return floats<double>();
      case Type::matrix2: return matrices(0x9999);
      case Type::matrix4: return matrices(0x8421);
      default: return fill<int>(noise<int>());
    }
  }

  [[nodiscard]] Work flags(double rate) const { return fill<bool>(happens<bool>(rate)); }
  [[nodiscard]] Work keys(double rate) const { return fill<int>(sw::scan<int>(happens<int>(rate), sw::plus)); }

  /// Offset k is up to half a segment away from k segments.
  [[nodiscard]] Work offsets(std::int64_t length, std::int64_t items) const {
    const auto k = sw::iota(count<int>());
    const auto near = sw::min(k * length + noise<int>() % length - length / 2, items);
    return fill<int>(sw::where(k == 0, 0, sw::where(k >= buffer_.extents.back() - 1, items, near)));
  }

 private:
  template <sw::Element T>
  [[nodiscard]] std::int64_t count() const {
    return buffer_.bytes / std::int64_t{sizeof(T)};
  }

  template <sw::Element T>
  [[nodiscard]] sw::Expression<std::uint32_t> noise() const {
    return bench::noise(count<T>(), buffer_.start);
  }

  template <sw::Element T>
  [[nodiscard]] sw::Expression<bool> happens(double rate) const {
    return noise<T>() < static_cast<std::int64_t>(rate * 0x1p32);
  }

  template <sw::Element T>
  [[nodiscard]] Work floats() const {
    return fill<T>(bench::fraction_of(noise<T>()) * 2 - 1);
  }

  // Odd on the diagonal and even elsewhere: invertible, so that no product forgets a factor. `diagonals` has a bit for
  // each of 16 cells.
  [[nodiscard]] Work matrices(unsigned diagonals) const {
    const auto cell = (sw::iota(count<int>()) - (buffer_.first - buffer_.start) / 4) & 15;
    return fill<int>((noise<int>() & ~1U) | ((diagonals >> cell) & 1U));
  }

  template <sw::Element T>
  [[nodiscard]] Work fill(const sw::AnyExpression auto& x) const {
    const auto whole = sw::view(reinterpret_cast<T*>(arena_.data + buffer_.start), count<T>());
    return work_of(sw::into(whole, sw::Expression<T>(sw::cast<T>(x))), IntoReader{{}, arena_});
  }

  Buffer buffer_;
  Arena arena_;
};

}  // namespace

std::vector<Work> fills_of(const Case& drawn, const Arena& arena) {
  const Buffers buffers(drawn);
  std::vector<Work> fills;
  fills.reserve(buffers.inputs.size() + 2);
  for (const Buffer& input : buffers.inputs) fills.push_back(Filler(input, arena).values());
  if (drawn.filter == Filter::by_mask) fills.push_back(Filler(buffers.mask, arena).flags(drawn.keep_rate));

  const Filler segments(buffers.segments, arena);
  const double heads = drawn.segment_length < drawn.items() ? 1 / static_cast<double>(drawn.segment_length) : 0;
  if (drawn.segments == Segments::by_key) fills.push_back(segments.keys(heads));
  if (drawn.segments == Segments::by_flags) fills.push_back(segments.flags(heads));
  if (drawn.segments == Segments::by_offsets) fills.push_back(segments.offsets(drawn.segment_length, drawn.items()));
  return fills;
}

Work copy_of(std::int64_t bytes, const Arena& arena) {
  const std::int64_t count = bytes / std::int64_t{sizeof(int)};
  const auto both = sw::view(reinterpret_cast<int*>(arena.data), 2 * count);
  return work_of(sw::into(both.slice(count, count), sw::Expression<int>(both.slice(0, count))), IntoReader{{}, arena});
}

}  // namespace survey
