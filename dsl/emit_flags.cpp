#include "dsl/emit_flags.hpp"

#include <algorithm>

#include "dsl/emit_definitions.hpp"

namespace sweep::dsl {

using Flag = Runs::Flag;

void FlagEmitter::emit_first() {
  if (std::ssize(runs_.flags_that_are(Flag::none)) == std::ssize(known_)) return;
  lines_.add("const auto real = real_items(tile);");
  for (int step = 0; step < std::ssize(known_); ++step) {
    const Flag flag = runs_.flags[step];
    if (flag == Flag::tested) lines_.add("const auto& flags{0} = tested{0}.flags;", step);
    if (flag == Flag::skimmed || flag == Flag::marked) lines_.add("const auto flags{0} = stage{0}.own(real);", step);
    if (flag == Flag::edge)
      lines_.add("const auto flags{} = flag_item(tile, {});", step,
                 runs_.pass.steps[step].end == End::first ? "0" : "length - 1");
    known_[step] = flag != Flag::logic && flag != Flag::scan;
  }
  emit_logic();
}

void FlagEmitter::emit_totals(int level) {
  for (const Carry& carry : runs_.levels[level].carries) {
    if (!runs_.is_summed_by_flags(carry)) continue;
    const std::string total = fmt::format("total{}.{}", level, member(carry));
    if (carry.kind == Carry::Kind::scan) lines_.add("{} = {}.state;", total, scanned(carry.index, total));
    else lines_.add("{} = flags{}.total();", total, runs_.pass.domains[carry.index].mask);
  }
}

void FlagEmitter::emit_after(int level) {
  for (const Carry& carry : runs_.levels[level].carries) {
    if (carry.kind != Carry::Kind::scan || !runs_.is_flag(carry.index)) continue;
    lines_.add("const auto flags{} = {}.flags;", carry.index,
               scanned(carry.index, fmt::format("start{}", carry.index)));
    known_[carry.index] = true;
  }
  emit_logic();
}

void FlagEmitter::emit_logic() {
  for (int step = 0; step < std::ssize(known_); ++step) {
    const std::vector<int>& operands = runs_.pass.steps[step].operands;
    if (runs_.flags[step] != Flag::logic || known_[step] ||
        !std::ranges::all_of(operands, [&](int operand) { return known_[operand]; }))
      continue;
    lines_.add("const auto flags{} = map_flags(real, {});", step,
               on_flags(fmt::format("map{}(arguments", step), "", operands));
    known_[step] = true;
  }
}

// A lambda that completes the call with those steps, and then the flags that it takes.
std::string FlagEmitter::on_flags(const std::string& call, std::string parameters, std::span<const int> steps) const {
  std::string values;
  std::string flags;
  for (int place = 0; const int step : steps) {
    const std::string name = runs_.is_flag(step) ? fmt::format("bit{}", place++) : arguments_.name_of(step);
    values += ", " + name;
    if (!runs_.is_flag(step)) continue;
    parameters += fmt::format("{}bool {}", parameters.empty() ? "" : ", ", name);
    flags += fmt::format(", flags{}", step);
  }
  return fmt::format("[&]({}) {{ return {}{}); }}{}", parameters, call, values, flags);
}

std::string FlagEmitter::scanned(int scan, const std::string& start) const {
  const Step& step = runs_.pass.steps[scan];
  return fmt::format("scan_flags</*exclusive*/ {}>(real, {}, {})", graph_.vertices[step.vertex].form.exclusive, start,
                     on_flags(fmt::format("advance{}(arguments, state", scan), "bool state", items_of(graph_, step)));
}

}  // namespace sweep::dsl
