// The odds of everything in a case.
#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <random>

#include "buffers.hpp"

namespace survey {
namespace {

constexpr double usual_bytes = 4e9;
constexpr std::int64_t most_arena_bytes = std::int64_t{16} << 30;

// Under this, a tenth of the items would fit a GPU's L2 cache, and be fast for that reason alone.
constexpr double least_scaled_bytes = 1e9;

enum class Size { small, large, huge, for_vector, for_host };

template <std::copyable T>
struct Choice {
  int weight;
  T value;
};

// The standard's distributions differ between libraries, so only its engine is used.
class Drawer {
 public:
  Drawer(std::uint32_t seed, int number) {
    std::seed_seq sequence{seed, static_cast<std::uint32_t>(number)};
    engine_.seed(sequence);
    size_ =
        pick<Size>({{80, Size::large}, {10, Size::small}, {2, Size::huge}, {4, Size::for_vector}, {4, Size::for_host}});
  }

  Case next() {
    case_ = {};
    case_.on_host = size_ == Size::for_host;
    case_.rank = pick<int>({{58, 1}, {26, 2}, {10, 3}, {6, 4}});
    draw_types();
    draw_scans();
    draw_inputs();
    draw_outputs();
    draw_filter();
    draw_extents();
    if (chance(0.9)) case_.segment_length = log_uniform(1, chance(0.6) ? 1000 : case_.items());
    else case_.segment_length = chance(0.5) ? 1 : case_.items();
    case_.scales = bytes_moved(case_) >= least_scaled_bytes && chance(0.3);
    return case_;
  }

 private:
  double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  bool chance(double odds) { return fraction() < odds; }
  int below(std::int64_t bound) { return static_cast<int>(engine_() % bound); }
  int any_axis() { return most_axes - 1 - below(case_.rank); }

  std::int64_t log_uniform(double low, double high) { return std::llround(low * std::pow(high / low, fraction())); }

  std::int64_t maybe_round(std::int64_t count, double odds) {
    return chance(odds) ? static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count))) : count;
  }

  template <std::copyable T>
  T pick(std::initializer_list<Choice<T>> choices) {
    int total = 0;
    for (const Choice<T>& choice : choices) total += choice.weight;
    const Choice<T>* choice = choices.begin();
    for (int left = below(total); left >= choice->weight; ++choice) left -= choice->weight;
    return choice->value;
  }

  void draw_types() {
    using enum Type;
    const Type type =
        size_ == Size::huge ? u8
        : chance(0.82)      ? pick<Type>({{7, u8}, {6, i16}, {22, i32}, {18, i64}, {34, f32}, {13, f64}})
                       : pick<Type>({{4, words3}, {3, matrix2}, {3, longs5}, {3, matrix4}, {2, words25}, {2, words64}});
    case_.accumulator = case_.result = stored_ = type;
    if (type == i32) stored_ = pick<Type>({{8, i32}, {1, u8}, {1, boolean}});
    if (type == i64) stored_ = pick<Type>({{5, i64}, {4, i32}, {1, u8}});
    if (type == f32) stored_ = pick<Type>({{4, f32}, {1, f16}});
    if (type == f64) stored_ = pick<Type>({{4, f64}, {1, f32}});
  }

  Operator any_operator() {
    using enum Operator;
    if (is_struct(case_.accumulator)) return own;
    if (!is_floating(case_.accumulator))
      return pick<Operator>({{10, sum}, {3, exclusive_sum}, {4, maximum}, {2, bit_xor}});
    return pick<Operator>({{10, sum}, {2, exclusive_sum}, {4, maximum}, {4, recurrence}, {1, log_add_exp}});
  }

  void draw_scans() {
    using enum Segments;
    const int axis = case_.rank == 1 || chance(0.1) ? all_axes : any_axis();
    const bool reverse = chance(0.2);
    // Keys and offsets are of 32 bits, which a huge case would outgrow.
    if (axis == all_axes && chance(0.33))
      case_.segments = size_ == Size::huge ? by_flags : pick<Segments>({{2, by_key}, {1, by_flags}, {2, by_offsets}});
    const int count = pick<int>({{55, 1}, {25, 2}, {12, 3}, {8, 4}});
    case_.scans.push_back({any_operator(), axis, reverse, case_.segments != none});
    while (std::ssize(case_.scans) < count)
      case_.scans.push_back({any_operator(), axis != all_axes && chance(0.25) ? any_axis() : axis,
                             reverse != chance(0.04), case_.segments != none && chance(0.7)});
  }

  int any_offset(Type type, double odds) {
    const int alignment = facts_of(type).alignment;
    return chance(odds) ? alignment * (1 + below(16 / alignment - 1)) : 0;
  }

  Layout input_layout() {
    using enum Layout::Kind;
    if (case_.rank == 1 || chance(0.2)) return {stepped, pick<int>({{4, 2}, {3, 3}, {2, 4}, {1, 17}, {2, -1}})};
    const Layout::Kind kind =
        pick<Layout::Kind>({{3, padded}, {3, transposed}, {case_.inputs.empty() ? 0 : 4, broadcast}});
    if (kind == padded) return {kind, 1 + below(64)};
    return {kind, kind == broadcast ? any_axis() : most_axes - 2 - below(case_.rank - 1)};
  }

  void draw_inputs() {
    const int count = pick<int>({{45, 1}, {24, 2}, {11, 3}, {7, 4}, {4, 5}, {3, 6}, {2, 7}, {4, 8}});
    const bool has_views = chance(case_.rank == 1 ? 0.12 : 0.35);
    offset_odds_ = chance(0.2) ? 0.7 : 0;
    while (std::ssize(case_.inputs) < count) {
      const bool is_first = case_.inputs.empty();
      Input input{is_first || chance(0.75) ? stored_ : case_.accumulator, {}};
      if (has_views && (count == 1 || chance(0.6))) input.layout = input_layout();
      input.layout.offset = any_offset(input.type, offset_odds_);
      if (!is_first && chance(0.5)) input.joins = below(std::ssize(case_.scans) + 1);
      case_.inputs.push_back(input);
    }
  }

  void draw_outputs() {
    using enum Interface;
    // Longer chains of sums leave the range of 16-bit floats.
    if (stored_ == Type::f16 && case_.scans.size() <= 2 && chance(0.7)) case_.result = Type::f16;
    const int count = size_ == Size::for_vector ? 1 : pick<int>({{78, 1}, {16, 2}, {is_struct(stored_) ? 0 : 6, 3}});
    const int if_single = count == 1 ? 1 : 0;
    case_.interface =
        size_ == Size::for_vector
            ? to_vector
            : pick<Interface>({{9, into}, {3, prepare}, {5 * if_single, to_array}, {3 * if_single, capture}});
    case_.outputs.resize(count);
    if (case_.allocates_result()) return;
    for (Layout& layout : case_.outputs) {
      if (chance(0.03)) layout = {Layout::Kind::stepped, 2 + below(3)};
      layout.offset = any_offset(case_.result, offset_odds_);
    }
    const Input& first = case_.inputs.front();
    const bool is_flat = first.layout.kind == Layout::Kind::dense ||
                         (first.layout.kind == Layout::Kind::stepped && first.layout.amount > 0);
    case_.in_place = is_flat && first.type == case_.result && chance(0.2);
    if (case_.in_place) case_.outputs.front() = first.layout;
  }

  void draw_filter() {
    if (!chance(case_.rank == 1 ? 0.27 : 0.03)) return;
    // A predicate needs numbers that are fine enough for any rate, and that no run changes.
    const bool can_compare = !is_struct(stored_) && facts_of(stored_).bytes > 1 && !case_.in_place;
    case_.filter = can_compare && chance(0.6) ? Filter::by_predicate : Filter::by_mask;
    case_.filters_first = case_.scans.front().axis == all_axes && case_.segments == Segments::none && chance(0.35);
    const double rare = static_cast<double>(log_uniform(1, 100)) / 1000;
    case_.keep_rate = pick<double>({{3, rare}, {5, 0.1 + 0.8 * fraction()}, {2, 1 - rare}});
  }

  std::int64_t any_count() {
    // The shape is not drawn yet, so this is the cost of an item in a square one.
    Case sample = case_;
    std::fill(sample.extents.end() - case_.rank, sample.extents.end(), 1024);
    sample.segment_length = 1024;
    const double item_bytes = bytes_moved(sample) / static_cast<double>(sample.items());
    switch (size_) {
      case Size::small: return chance(0.1) ? 1 : log_uniform(1, 0x1p24);
      case Size::large: return log_uniform(0x1p24, std::clamp(usual_bytes / item_bytes, 0x1p24, 0x1p28));
      case Size::huge: return log_uniform(0x1.01p32, 0x1.2p32);
      default: return log_uniform(0x1p10, 0x1p25 / item_bytes);
    }
  }

  // One axis takes what the others leave.
  void draw_extents() {
    const std::int64_t items = maybe_round(any_count(), size_ == Size::huge ? 0 : 0.3);
    const int free_axis = any_axis();
    const double longest = 2 * std::pow(static_cast<double>(items), 1.0 / case_.rank);
    for (int axis = most_axes - case_.rank; axis < most_axes; ++axis)
      if (axis != free_axis) case_.extents[axis] = maybe_round(log_uniform(2, longest), 0.4);
    case_.extents[free_axis] = (items + case_.items() - 1) / case_.items();
  }

  std::mt19937_64 engine_;
  Size size_;
  Case case_;
  Type stored_ = Type::i32;  // of the first input, and of most others
  double offset_odds_ = 0;
};

}  // namespace

Case draw(std::uint32_t seed, int number) {
  Drawer drawer(seed, number);
  for (;;) {
    Case drawn = drawer.next();
    drawn.number = number;
    if (Buffers(drawn).bytes <= most_arena_bytes) return drawn;
  }
}

}  // namespace survey
