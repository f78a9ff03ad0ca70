// A drawn pipeline as plain data, and what follows from it without running it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace survey {

enum class Type { boolean, u8, i16, i32, i64, f16, f32, f64, words3, matrix2, longs5, matrix4, words25, words64 };

struct TypeFacts {
  std::string_view name;
  std::int64_t bytes;
  int alignment;
  int operations;  // to combine two items
};

const TypeFacts& facts_of(Type type);
constexpr bool is_struct(Type type) { return type >= Type::words3; }
constexpr bool is_floating(Type type) { return type >= Type::f16 && type <= Type::f64; }

/// A struct has one operator, its `own`.
enum class Operator { sum, exclusive_sum, maximum, bit_xor, recurrence, log_add_exp, own };

enum class Interface { into, to_array, to_vector, prepare, capture };
enum class Segments { none, by_key, by_flags, by_offsets };
enum class Filter { none, by_mask, by_predicate };

inline constexpr int most_axes = 4;
inline constexpr int all_axes = -1;

/// A lower rank has leading extents of 1.
using Extents = std::array<std::int64_t, most_axes>;

struct Layout {
  enum class Kind { dense, stepped, padded, transposed, broadcast };

  Kind kind = Kind::dense;
  int amount = 1;  // the step, the items after each row, or the axis that is swapped with the last or broadcast
  int offset = 0;  // bytes past a 16-byte boundary
};

struct Input {
  Type type;
  Layout layout;
  int joins = 0;  // the scan before which it is combined with the items; one past the last is after them all
};

struct Scan {
  Operator op;
  int axis = all_axes;
  bool reverse = false;
  bool segmented = false;
};

struct Case {
  int number = 0;
  int rank = 1;
  Extents extents{1, 1, 1, 1};
  Type accumulator = Type::i32;
  Type result = Type::i32;
  std::vector<Input> inputs;
  std::vector<Scan> scans;
  std::vector<Layout> outputs;
  Segments segments = Segments::none;
  std::int64_t segment_length = 1;  // the mean
  Filter filter = Filter::none;
  bool filters_first = false;
  double keep_rate = 1;
  bool in_place = false;  // the first output is the first input
  Interface interface = Interface::into;
  bool on_host = false;
  bool scales = false;  // it is also timed on a tenth of the items

  [[nodiscard]] std::int64_t items() const { return extents[0] * extents[1] * extents[2] * extents[3]; }

  [[nodiscard]] bool allocates_result() const {
    return interface == Interface::to_array || interface == Interface::to_vector;
  }
};

/// Depends on nothing but its arguments.
Case draw(std::uint32_t seed, int number);

/// The same pipeline on at most so many items. The longest axes give way.
Case shrunk(Case drawn, std::int64_t most_items);

std::string description_of(const Case& drawn);

/// The arithmetic for one item: each scan's operator once, and the maps and predicates around them.
int operations_of(const Case& drawn);

}  // namespace survey
