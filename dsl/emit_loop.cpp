#include "dsl/emit_loop.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/emit_function.hpp"
#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

// User code runs only on the items that a filter keeps.
std::string guard(int domain) { return domain > root_domain ? fmt::format("if (kept{}) ", domain) : ""; }

std::string_view fault_name(Fault fault) {
  constexpr std::array names{"no_fault",          "division_by_zero",   "lengths_differ",
                             "small_destination", "slice_out_of_range", "last_of_nothing"};
  return names[static_cast<std::size_t>(fault)];
}

}  // namespace

LoopEmitter::LoopEmitter(const Graph& graph, const Plan& plan, const Pass& pass, const std::vector<Level>& levels,
                         Declarations& declarations)
    : graph_(graph), plan_(plan), pass_(pass), levels_(levels), declarations_(declarations) {}

std::string LoopEmitter::name_of(int step) const {
  constexpr std::array names{"input", "position", "mapped", "scanned", "selected"};  // by Step::Kind
  return fmt::format("{}{}", names[static_cast<std::size_t>(pass_.steps[step].kind)], step);
}

std::string LoopEmitter::load_address(int step) {
  const Step& load = pass_.steps[step];
  return declarations_.argument(fmt::format("const {}*", declarations_.type(load.element)), name_of(step),
                                {KernelArgument::Kind::address, load.buffer, load.first});
}

std::string LoopEmitter::store_address(int store) {
  const int buffer = pass_.stores[store].buffer;
  return declarations_.argument(declarations_.type(plan_.buffers[buffer].element) + "*", fmt::format("output{}", store),
                                {KernelArgument::Kind::address, buffer});
}

std::string LoopEmitter::status() {
  return declarations_.argument("Status*", "status", {KernelArgument::Kind::status});
}

std::string LoopEmitter::error_word() {
  const std::string on_host = declarations_.report();
  return fmt::format("{{{}, {}}}", on_host, plan_.guards_inputs() ? status() : "nullptr");
}

std::string LoopEmitter::quantity(Quantity quantity) {
  return quantity.on_device ? fmt::format("{}->length({})", status(), quantity.index)
                            : declarations_.number(quantity.index, "length");
}

std::span<const int> LoopEmitter::items_of(int scan) const {
  const std::span operands = pass_.steps[scan].operands;
  return operands.first(operands.size() - (vertex_of(scan).has_init ? 1 : 0));
}

std::string LoopEmitter::items_text(int scan) const {
  std::string text;
  for (const int item : items_of(scan)) text += ", " + name_of(item);
  return text;
}

bool LoopEmitter::operator_may_fault(int scan) const {
  return may_divide_by_zero(graph_.code, vertex_of(scan).scan.advance);
}

bool LoopEmitter::may_raise() const {
  for (int step = 0; step < std::ssize(pass_.steps); ++step)
    if (pass_.steps[step].may_be_faulty || (pass_.steps[step].kind == Step::Kind::scan && operator_may_fault(step)))
      return true;
  return false;
}

std::string LoopEmitter::member(const Carry& carry) {
  constexpr std::array names{"scan", "count", "latest"};  // by Carry::Kind
  return fmt::format("{}{}", names[static_cast<std::size_t>(carry.kind)], carry.index);
}

std::string LoopEmitter::joined(const Carry& carry, const std::string& earlier, const std::string& later) {
  if (carry.kind == Carry::Kind::count) return fmt::format("{} + {}", earlier, later);
  if (carry.kind == Carry::Kind::latest) return fmt::format("{1}.present ? {1} : {0}", earlier, later);
  if (carry.optional) return fmt::format("join_present<join{}>(arguments, {}, {})", carry.index, earlier, later);
  return fmt::format("join{}(arguments, {}, {})", carry.index, earlier, later);
}

std::string LoopEmitter::places(int domain) const {
  for (std::size_t level = 0;; ++level)
    for (const Carry& carry : levels_.at(level).carries)
      if (carry.kind == Carry::Kind::count && carry.index == domain)
        return fmt::format("Places<{2}>{{before{0}.{1}, total{0}.{1}}}", level, member(carry),
                           declarations_.type(carry.type));
}

void LoopEmitter::emit_definitions(Lines& lines) {
  for (int step = 0; step < std::ssize(pass_.steps); ++step) {
    if (pass_.steps[step].kind == Step::Kind::map) emit_map_function(lines, step);
    if (pass_.steps[step].kind == Step::Kind::scan) emit_scan_functions(lines, step);
  }
  for (int level = 0; level < std::ssize(levels_); ++level) emit_level_definitions(lines, level);
}

void LoopEmitter::emit_map_function(Lines& lines, int step) {
  const Step& map = pass_.steps[step];
  Signature signature{fmt::format("map{}", step), map.element, {}, map.may_be_faulty};
  for (const int operand : map.operands)
    signature.parameters.push_back({fmt::format("item{}", signature.parameters.size()), pass_.steps[operand].element,
                                    pass_.steps[operand].may_be_faulty});
  emit_function(lines, declarations_, graph_.code, vertex_of(step).map, signature);
}

void LoopEmitter::emit_scan_functions(Lines& lines, int step) {
  const ScanCode& code = vertex_of(step).scan;
  const Layout* state = pass_.steps[step].element;
  const auto emit = [&](std::string_view role, Function function, const Layout* result,
                        std::vector<Signature::Parameter> parameters, bool reports_faults = false) {
    if (function)
      emit_function(lines, declarations_, graph_.code, function,
                    {fmt::format("{}{}", role, step), result, std::move(parameters), reports_faults});
  };
  std::vector<Signature::Parameter> parameters;
  for (const int item : items_of(step))
    parameters.push_back({fmt::format("item{}", parameters.size()), pass_.steps[item].element});
  emit("enter", code.enter, code.carry, parameters);
  parameters.insert(parameters.begin(), {"state", state});
  // Only the sequential loop's own steps raise: a join also meets partial results that no item ever has.
  emit("advance", code.advance, state, parameters, operator_may_fault(step));
  emit("join", code.join, code.carry, {{"earlier", code.carry}, {"later", code.carry}});
  if (code.resume != code.join) emit("resume", code.resume, state, {{"state", state}, {"carry", code.carry}});
  emit("neutral_of", code.neutral, code.carry, {});
}

void LoopEmitter::emit_level_definitions(Lines& lines, int level) {
  const std::vector<Carry>& carries = levels_[level].carries;
  lines.add("struct Carry{} {{", level);
  for (const Carry& carry : carries) {
    const std::string type = declarations_.type(carry.type);
    lines.add("{} {};", carry.optional ? fmt::format("Maybe<{}>", type) : type, member(carry));
  }
  lines.add("}};");
  lines.add("static_assert(sizeof(Carry{}) == {});", level, levels_[level].bytes);
  lines.blank();
  lines.add(
      "SWEEP_INLINE Carry{0} join_level{0}(const Arguments& arguments, const Carry{0}& earlier, const Carry{0}& later) "
      "{{",
      level);
  lines.add("return {{");
  for (const Carry& carry : carries)
    lines.add("{},", joined(carry, "earlier." + member(carry), "later." + member(carry)));
  lines.add("}};");
  lines.add("}}");
  lines.blank();
}

void LoopEmitter::emit_uniforms(Lines& lines) {
  for (int index = 0; index < std::ssize(pass_.steps); ++index) {
    const Step& step = pass_.steps[index];
    const std::string type = declarations_.type(step.element);
    if (step.kind == Step::Kind::scan) {
      if (vertex_of(index).has_init) lines.add("{} start{} = {};", type, index, name_of(step.operands.back()));
      else lines.add("Maybe<{}> start{}{{}};", type, index);
    } else if (step.domain != uniform) {
      continue;
    } else if (step.kind == Step::Kind::load) {
      lines.add("const {} {} = *{};", type, name_of(index), load_address(index));
    } else {
      emit_step(lines, index, false);
    }
  }
}

std::vector<bool> LoopEmitter::steps_of_run(int run) const {
  std::vector<bool> needed(pass_.steps.size(), run == std::ssize(levels_));
  if (run < std::ssize(levels_)) {
    for (const Carry& carry : levels_[run].carries) {
      if (carry.kind == Carry::Kind::latest) needed[pass_.stores[carry.index].step] = true;
      if (carry.kind == Carry::Kind::scan)
        for (const int item : items_of(carry.index)) needed[item] = true;
      if (carry.kind != Carry::Kind::count) continue;
      for (int domain = carry.index; domain != root_domain; domain = pass_.domains[domain].parent)
        needed[pass_.domains[domain].mask] = true;
    }
  }
  for (auto step = std::ssize(pass_.steps) - 1; step >= 0; --step)
    if (needed[step])
      for (const int operand : pass_.steps[step].operands) needed[operand] = true;
  return needed;
}

void LoopEmitter::emit_run_start(Lines& lines, int run) {
  const std::vector<bool> needed = steps_of_run(run);
  for (int step = 0; step < std::ssize(pass_.steps); ++step)
    if (needed[step] && pass_.steps[step].kind == Step::Kind::scan) lines.add("state{0} = start{0};", step);
  if (run == std::ssize(levels_)) return;
  std::vector<std::string> neutrals;
  for (const Carry& carry : levels_[run].carries)
    neutrals.push_back(carry.kind == Carry::Kind::scan && !carry.optional
                           ? fmt::format("neutral_of{}(arguments)", carry.index)
                           : "{}");
  lines.add("const Carry{0} neutral{0}{{{1}}};", run, fmt::join(neutrals, ", "));
  lines.add("Carry{0} total{0} = neutral{0};", run);
}

void LoopEmitter::emit_run_item(Lines& lines, int run) {
  const bool last_run = run == std::ssize(levels_);
  const std::vector<bool> needed = steps_of_run(run);
  std::vector<bool> declared(pass_.domains.size());
  declared[root_domain] = true;
  const auto declare_kept = [&](int index) {
    if (index == uniform || declared[index]) return;
    declared[index] = true;
    const Domain& domain = pass_.domains[index];
    lines.add("const bool kept{} = {}{};", index,
              domain.parent > root_domain ? fmt::format("kept{} && ", domain.parent) : "", name_of(domain.mask));
    if (last_run) emit_raise(lines, domain.mask, domain.parent);
  };
  for (int step = 0; step < std::ssize(pass_.steps); ++step) {
    if (!needed[step] || pass_.steps[step].domain == uniform) continue;
    declare_kept(pass_.steps[step].domain);
    emit_step(lines, step, last_run);
  }
  if (last_run) {
    for (int store = 0; store < std::ssize(pass_.stores); ++store) emit_store(lines, store);
    return;
  }
  for (int domain = 1; domain < std::ssize(pass_.domains); ++domain)
    if (needed[pass_.domains[domain].mask] && declared[pass_.domains[domain].parent]) declare_kept(domain);
  for (const Carry& carry : levels_[run].carries) emit_fold(lines, run, carry);
}

void LoopEmitter::emit_step(Lines& lines, int index, bool last_run) {
  const Step& step = pass_.steps[index];
  switch (step.kind) {
    case Step::Kind::load: break;
    case Step::Kind::iota:
      lines.add("const i64 {} = {}{};", name_of(index), declarations_.number(step.first, "first"),
                step.domain == uniform ? "" : " + index");
      break;
    case Step::Kind::map: emit_map(lines, index); break;
    case Step::Kind::scan: emit_scan(lines, index, last_run); break;
    case Step::Kind::filter:
      lines.add("const auto& {} = {};", name_of(index), name_of(step.operands[0]));
      if (last_run) emit_raise(lines, step.operands[0], step.domain);
      break;
  }
}

// The variable is not const: NVRTC tries to fold a const integer anew at each use, in exponential time.
void LoopEmitter::emit_map(Lines& lines, int index) {
  const Step& step = pass_.steps[index];
  const std::string name = name_of(index);
  std::string call = fmt::format("map{}(arguments", index);
  if (step.may_be_faulty) {
    lines.add("bool {}_faulty = false;", name);
    call += fmt::format(", {}_faulty", name);
  }
  for (const int operand : step.operands) {
    call += ", " + name_of(operand);
    if (pass_.steps[operand].may_be_faulty) call += fmt::format(", {}_faulty", name_of(operand));
  }
  const std::string type = declarations_.type(step.element);
  if (step.domain > root_domain) lines.add("{0} {1} = kept{2} ? {3}) : {0}{{}};", type, name, step.domain, call);
  else lines.add("{} {} = {});", type, name, call);
}

void LoopEmitter::emit_scan(Lines& lines, int index, bool last_run) {
  const Step& step = pass_.steps[index];
  const Vertex& vertex = vertex_of(index);
  const std::string state = fmt::format("state{}{}", index, vertex.has_init ? "" : ".value");
  const auto give_value = [&] {
    lines.add("const {} {} = {};", declarations_.type(step.element), name_of(index), state);
  };
  const std::string_view fault_flag = !operator_may_fault(index) ? "" : last_run ? ", faulty" : ", ignored";
  const std::string advanced = fmt::format("advance{}(arguments{}, {}{})", index, fault_flag, state, items_text(index));

  if (last_run)
    for (const int operand : step.operands) emit_raise(lines, operand, step.domain);
  if (vertex.order.exclusive) give_value();
  if (vertex.has_init) lines.add("{}{} = {};", guard(step.domain), state, advanced);
  else
    lines.add("{0}state{1} = {{state{1}.present ? {2} : enter{1}(arguments{3}), true}};", guard(step.domain), index,
              advanced, items_text(index));
  if (!vertex.order.exclusive) give_value();
}

void LoopEmitter::emit_fold(Lines& lines, int level, const Carry& carry) {
  const std::string total = fmt::format("total{}.{}", level, member(carry));
  if (carry.kind == Carry::Kind::count) {
    lines.add("{} += kept{};", total, carry.index);
  } else if (carry.kind == Carry::Kind::latest) {
    const int step = pass_.stores[carry.index].step;
    lines.add("{}{} = {{{}, true}};", guard(pass_.steps[step].domain), total, name_of(step));
  } else {
    const std::string entered = fmt::format("enter{}(arguments{})", carry.index, items_text(carry.index));
    lines.add("{}{} = {};", guard(pass_.steps[carry.index].domain), total,
              joined(carry, total, carry.optional ? fmt::format("{{{}, true}}", entered) : entered));
  }
}

void LoopEmitter::emit_store(Lines& lines, int index) {
  const Store& store = pass_.stores[index];
  const int domain = pass_.steps[store.step].domain;
  const std::string value = name_of(store.step);
  emit_raise(lines, store.step, domain);
  if (domain > root_domain) {
    if (!store.only_last) lines.add("{}output{}.push({});", guard(domain), index, value);
  } else if (store.only_last) {
    lines.add("if (index == length - 1) *{} = {};", store_address(index), value);
  } else {
    lines.add("output{} = {};", index, value);
  }
}

void LoopEmitter::emit_raise(Lines& lines, int step, int domain) {
  if (pass_.steps[step].may_be_faulty) lines.add("{}faulty |= {}_faulty;", guard(domain), name_of(step));
}

void LoopEmitter::emit_resume(Lines& lines, int level) {
  for (const Carry& carry : levels_[level].carries) {
    if (carry.kind != Carry::Kind::scan) continue;
    const Vertex& vertex = vertex_of(carry.index);
    const std::string before = fmt::format("before{}.{}", level, member(carry));
    const std::string_view function = vertex.scan.resume == vertex.scan.join ? "join" : "resume";
    if (!vertex.has_init) lines.add("start{} = {};", carry.index, before);
    else if (carry.optional)
      lines.add("if ({2}.present) start{0} = {1}{0}(arguments, start{0}, {2}.value);", carry.index, function, before);
    else lines.add("start{0} = {1}{0}(arguments, start{0}, {2});", carry.index, function, before);
    lines.add("auto state{0} = start{0};", carry.index);
  }
}

void LoopEmitter::emit_carries_out(Lines& lines) {
  for (std::size_t level = 0; level < levels_.size(); ++level) {
    for (const Carry& carry : levels_[level].carries) {
      const std::string all = joined(carry, fmt::format("before{}.{}", level, member(carry)),
                                     fmt::format("total{}.{}", level, member(carry)));
      if (carry.kind == Carry::Kind::latest) lines.add("*{} = ({}).value;", store_address(carry.index), all);
      if (const int slot = carry.kind == Carry::Kind::count ? pass_.domains[carry.index].length_slot : none;
          slot != none) {
        const std::string on_device = quantity({slot, true});
        lines.add("{}->length({}) = {} = {};", declarations_.report(), slot, on_device, all);
      }
    }
  }
  emit_checks(lines, pass_.final_checks, "");
}

void LoopEmitter::emit_checks(Lines& lines, const std::vector<Check>& checks, std::string_view on_failure) {
  for (const Check& check : checks) {
    const std::string state = error_word();
    const std::string left = quantity(check.left);
    const std::string call =
        fmt::format("check({}, Fault::{}, {}, {})", state, fault_name(check.fault), left, quantity(check.right));
    if (on_failure.empty()) lines.add("{};", call);
    else lines.add("if (!{}) {}", call, on_failure);
  }
}

}  // namespace sweep::dsl
