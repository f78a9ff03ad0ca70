#include "case.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace survey {
namespace {

struct OperatorFacts {
  std::string_view name;
  int operations;  // as a multiple of its type's
};

const OperatorFacts& facts_of(Operator op) {
  static constexpr auto table = std::to_array<OperatorFacts>(
      {{"sum", 1}, {"exclusive_sum", 1}, {"max", 1}, {"xor", 1}, {"recurrence", 3}, {"log_add_exp", 30}, {"scan", 1}});
  return table[static_cast<std::size_t>(op)];
}

int axis_number(const Case& drawn, int axis) { return axis - (most_axes - drawn.rank); }

std::string text_of(const Case& drawn, Type type, const Layout& layout) {
  std::string text(facts_of(type).name);
  switch (layout.kind) {
    case Layout::Kind::dense: break;
    case Layout::Kind::stepped: text += fmt::format(":step{}", layout.amount); break;
    case Layout::Kind::padded: text += fmt::format(":pad{}", layout.amount); break;
    case Layout::Kind::transposed: text += fmt::format(":swap{}", axis_number(drawn, layout.amount)); break;
    case Layout::Kind::broadcast: text += fmt::format(":broadcast{}", axis_number(drawn, layout.amount)); break;
  }
  return layout.offset == 0 ? text : fmt::format("{}+{}B", text, layout.offset);
}

std::string text_of(const Case& drawn, const Scan& scan) {
  constexpr std::array segments{"", "by_key", "by_flags", "by_offsets"};
  std::string text = fmt::format("{}<{}>", facts_of(scan.op).name, facts_of(drawn.accumulator).name);
  if (scan.axis != all_axes) text += fmt::format(" axis{}", axis_number(drawn, scan.axis));
  if (scan.reverse) text += " reverse";
  if (scan.segmented)
    text += fmt::format(" {}~{}", segments[static_cast<std::size_t>(drawn.segments)], drawn.segment_length);
  return text;
}

}  // namespace

const TypeFacts& facts_of(Type type) {
  static constexpr auto table = std::to_array<TypeFacts>({{"bool", 1, 1, 1},
                                                          {"u8", 1, 1, 1},
                                                          {"i16", 2, 2, 1},
                                                          {"i32", 4, 4, 1},
                                                          {"i64", 8, 8, 1},
                                                          {"f16", 2, 2, 1},
                                                          {"f32", 4, 4, 1},
                                                          {"f64", 8, 8, 1},
                                                          {"struct12", 12, 4, 3},
                                                          {"mat2x2", 16, 4, 12},
                                                          {"struct40", 40, 8, 5},
                                                          {"mat4x4", 64, 4, 112},
                                                          {"struct100", 100, 4, 25},
                                                          {"struct256", 256, 4, 64}});
  return table[static_cast<std::size_t>(type)];
}

Case shrunk(Case drawn, std::int64_t most_items) {
  while (drawn.items() > most_items) {
    std::int64_t& longest = *std::ranges::max_element(drawn.extents);
    longest = std::max(longest / 16 + (longest > 16 ? 0 : longest / 2), most_items / (drawn.items() / longest));
  }
  return drawn;
}

// [1000x37] f32 f16:step2 | sum<f32> axis0 | f32+4B | max<f32> | filter 12.0% by mask -> into f32
std::string description_of(const Case& drawn) {
  std::vector<std::string> stages;
  const std::string filter = fmt::format("filter {:.1f}% by {}", 100 * drawn.keep_rate,
                                         drawn.filter == Filter::by_mask ? "mask" : "predicate");
  for (int stage = 0; stage <= std::ssize(drawn.scans); ++stage) {
    std::vector<std::string> joining;
    for (const Input& input : drawn.inputs)
      if (input.joins == stage) joining.push_back(text_of(drawn, input.type, input.layout));
    if (!joining.empty()) stages.push_back(fmt::format("{}", fmt::join(joining, " ")));
    if (drawn.filter != Filter::none && stage == (drawn.filters_first ? 0 : std::ssize(drawn.scans)))
      stages.push_back(filter);
    if (stage < std::ssize(drawn.scans)) stages.push_back(text_of(drawn, drawn.scans[stage]));
  }
  constexpr std::array interfaces{"into", "to_array", "to_vector", "prepare", "capture"};
  std::string text = fmt::format("[{}] {} -> {}", fmt::join(std::span(drawn.extents).last(drawn.rank), "x"),
                                 fmt::join(stages, " | "), interfaces[static_cast<std::size_t>(drawn.interface)]);
  for (const Layout& output : drawn.outputs) text += " " + text_of(drawn, drawn.result, output);
  return drawn.in_place ? text + ", in place" : text;
}

int operations_of(const Case& drawn) {
  auto combinations = std::ssize(drawn.inputs) - 1;
  combinations += std::max<std::ptrdiff_t>(std::ssize(drawn.outputs) - std::ssize(drawn.scans), 0);
  for (const Scan& scan : drawn.scans) combinations += facts_of(scan.op).operations;
  return static_cast<int>(combinations) * facts_of(drawn.accumulator).operations +
         (drawn.filter == Filter::none ? 0 : 1);
}

}  // namespace survey
