#include "dsl/emit_loop.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/emit_definitions.hpp"
#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

// User code runs only on the items that a filter keeps.
std::string guard(int domain) { return domain > root_domain ? fmt::format("if (kept{}) ", domain) : ""; }

// `function<step>(arguments, value)`, or the value itself where a carry is a state.
std::string through(Function traced, std::string_view function, int step, const std::string& value) {
  return traced ? fmt::format("{}{}(arguments, {})", function, step, value) : value;
}

}  // namespace

LoopEmitter::LoopEmitter(const Graph& graph, const Runs& runs, Declarations& declarations, PassArguments& arguments,
                         EdgeText edge_text)
    : graph_(graph),
      runs_(runs),
      declarations_(declarations),
      arguments_(arguments),
      edge_text_(std::move(edge_text)) {}

std::string LoopEmitter::items_text(int scan) const {
  std::string text;
  for (const int item : items_of(graph_, pass_.steps[scan])) text += ", " + name_of(item);
  return text;
}

// Empty for a scan that never starts anew.
std::string LoopEmitter::head_text(int scan) const {
  const Step& step = pass_.steps[scan];
  std::vector<std::string> heads;
  if (vertex_of(scan).form.has_heads) heads.push_back(name_of(step.operands[items_of(graph_, step).size()]));
  if (step.restart != none) heads.push_back(name_of(step.restart));
  if (heads.empty()) return "";
  return fmt::format("{}{}", step.domain > root_domain ? fmt::format("kept{} && ", step.domain) : "",
                     fmt::join(heads, " || "));
}

bool LoopEmitter::operator_may_fault(int scan) const { return may_fault(graph_.code, vertex_of(scan).scan.advance); }

bool LoopEmitter::may_raise() const {
  for (int step = 0; step < std::ssize(pass_.steps); ++step)
    if (pass_.steps[step].may_be_faulty || (pass_.steps[step].kind == Step::Kind::scan && operator_may_fault(step)))
      return true;
  return pass_.has(Store::Kind::scatter);
}

std::pair<int, const Carry*> LoopEmitter::find_carry(Carry::Kind kind, int index) const {
  for (int level = 0;; ++level)
    for (const Carry& carry : levels_.at(level).carries)
      if (carry.kind == kind && carry.index == index) return {level, &carry};
}

std::string LoopEmitter::places(int domain) const {
  const auto [level, carry] = find_carry(Carry::Kind::count, domain);
  return fmt::format("Places<{2}>{{before{0}.{1}, total{0}.{1}}}", level, member(*carry),
                     declarations_.type(carry->type));
}

std::string LoopEmitter::kept_by_chunk(int domain) const {
  const auto [level, carry] = find_carry(Carry::Kind::count, domain);
  return fmt::format("earlier{}.{}, {}", level, member(*carry), all_of(Carry::Kind::count, domain));
}

// A carry over all items, for the thread with the last of them.
std::string LoopEmitter::all_of(Carry::Kind kind, int index) const {
  const auto [level, carry] = find_carry(kind, index);
  return joined(*carry, fmt::format("before{}.{}", level, member(*carry)),
                fmt::format("total{}.{}", level, member(*carry)));
}

void LoopEmitter::emit_uniforms(Lines& lines) {
  for (int index = 0; index < std::ssize(pass_.steps); ++index) {
    const Step& step = pass_.steps[index];
    if (step.domain != uniform) continue;
    if (step.kind == Step::Kind::load)
      lines.add("const {} {} = *{};", declarations_.type(step.element), name_of(index), arguments_.load_address(index));
    else emit_step(lines, index, false);
  }
  for (int number = 0; const Level& level : levels_) {
    std::vector<std::string> neutrals;
    for (const Carry& carry : level.carries) {
      const bool has_identity = carry.kind == Carry::Kind::scan && !carry.optional;
      const std::string identity = has_identity ? fmt::format("neutral_of{}(arguments)", carry.index) : "{}";
      neutrals.push_back(carry.restarts ? fmt::format("{{{}, false}}", identity) : identity);
    }
    lines.add("const Carry{0} neutral{0}{{{1}}};", number++, fmt::join(neutrals, ", "));
  }
  if (may_raise()) lines.add("FirstFault faults;");
}

std::vector<int> LoopEmitter::scans_of_run(int run) const {
  std::vector<int> scans = steps_in(runs_.steps_of(run));
  std::erase_if(scans, [&](int step) { return pass_.steps[step].kind != Step::Kind::scan || runs_.is_flag(step); });
  return scans;
}

std::string LoopEmitter::state_type(int scan) {
  const std::string type = declarations_.type(pass_.steps[scan].element);
  return vertex_of(scan).form.has_init ? type : fmt::format("Maybe<{}>", type);
}

// Where each line has an init of its own, its first item is a head and takes it.
std::string LoopEmitter::first_state(int scan) {
  const int init = pass_.steps[scan].operands.back();
  return vertex_of(scan).form.has_init && pass_.steps[init].domain == uniform ? name_of(init) : state_type(scan) + "{}";
}

std::string LoopEmitter::resumed(const Carry& carry, const std::string& before) {
  const Vertex& vertex = vertex_of(carry.index);
  const std::string own = fmt::format("{}.{}", before, member(carry));
  std::string stretch = carry.restarts ? own + ".value" : own;
  if (!vertex.form.has_init) return stretch;

  const std::string value = carry.optional ? stretch + ".value" : stretch;
  std::string finished = through(vertex.scan.finish, "finish", carry.index, value);
  if (pass_.steps[pass_.steps[carry.index].operands.back()].domain != uniform) return finished;
  const std::string first = first_state(carry.index);
  std::string state = fmt::format("{}{}(arguments, {}, {})", vertex.scan.resume == vertex.scan.join ? "join" : "resume",
                                  carry.index, first, value);
  if (carry.optional) state = fmt::format("{}.present ? {} : {}", stretch, state, first);
  return carry.restarts ? fmt::format("{}.restarted ? {} : {}", own, finished, state) : state;
}

void LoopEmitter::emit_item(Lines& lines, int run) {
  const bool is_last_run = run == last_run();
  const StepSet needed = runs_.steps_of(run);
  std::vector<bool> declared(pass_.domains.size());
  declared[root_domain] = true;
  const auto declare_kept = [&](int index) {
    if (index == uniform || declared[index]) return;
    declared[index] = true;
    const Domain& domain = pass_.domains[index];
    lines.add("const bool kept{} = {}{};", index,
              domain.parent > root_domain ? fmt::format("kept{} && ", domain.parent) : "", name_of(domain.mask));
    if (is_last_run) emit_note(lines, domain.mask, guard(domain.parent));
  };
  for (int step = 0; step < std::ssize(pass_.steps); ++step) {
    if (!needed[step] || pass_.steps[step].domain == uniform || runs_.is_given(step)) continue;
    declare_kept(pass_.steps[step].domain);
    emit_step(lines, step, is_last_run);
  }
  if (is_last_run) {
    for (const int store : runs_.stores_by(Runs::Route::last_run)) emit_store(lines, store);
    return;
  }
  for (int domain = 1; domain < std::ssize(pass_.domains); ++domain)
    if (needed[pass_.domains[domain].mask] && declared[pass_.domains[domain].parent]) declare_kept(domain);
  for (const Carry& carry : levels_[run].carries)
    if (!runs_.is_summed_by_flags(carry)) emit_fold(lines, run, carry);
}

void LoopEmitter::emit_steps(Lines& lines, const StepSet& steps) {
  for (const int step : steps_in(steps))
    if (pass_.steps[step].domain != uniform) emit_step(lines, step, false);
}

void LoopEmitter::emit_anywhere(Lines& lines, const StepSet& steps) {
  for (const int index : steps_in(steps)) {
    const Step& step = pass_.steps[index];
    if (step.kind == Step::Kind::edge) lines.add("bool {} = {};", name_of(index), edge_at(step, "index"));
    else if (step.domain != uniform) emit_step(lines, index, true);
  }
}

std::string LoopEmitter::edge_at(const Step& edge, std::string_view index) {
  if (edge.line == none)
    return fmt::format("{0}({1}) == {0}({2})", arguments_.index_type(), index,
                       edge.end == End::first ? "0" : "length - 1");
  const Line& line = graph_.lines[edge.line];
  const std::string period = arguments_.divisor(line.period);
  const std::string stride = line.is_row() ? "1" : declarations_.number(line.stride, "stride");
  const std::string_view type = arguments_.index_type();
  return edge.end == End::first
             ? fmt::format("left_over<{0}>({1}, {2}) < {0}({3})", type, index, period, stride)
             : fmt::format("left_over<{0}>({1}, {2}) >= {0}({2}.value - {3})", type, index, period, stride);
}

void LoopEmitter::emit_step(Lines& lines, int index, bool is_last_run) {
  const Step& step = pass_.steps[index];
  switch (step.kind) {
    case Step::Kind::load:
    case Step::Kind::marks: break;
    case Step::Kind::edge:
      if (const std::string text = edge_text_(step); !text.empty()) lines.add("bool {} = {};", name_of(index), text);
      break;
    case Step::Kind::iota: {
      const std::string first = declarations_.number(step.first, "first");
      if (step.domain == uniform) lines.add("const i64 {} = {};", name_of(index), first);
      else lines.add("const i64 {} = {} + offset_of({}, index);", name_of(index), first, arguments_.spacing(index));
      break;
    }
    case Step::Kind::map: emit_map(lines, index); break;
    case Step::Kind::scan: emit_scan(lines, index, is_last_run); break;
    case Step::Kind::filter:
      lines.add("const auto& {} = {};", name_of(index), name_of(step.operands[0]));
      if (is_last_run) emit_note(lines, step.operands[0], guard(step.domain));
      break;
  }
}

// The variable is not const: NVRTC tries to fold a const integer anew at each use, in exponential time.
void LoopEmitter::emit_map(Lines& lines, int index) {
  const Step& step = pass_.steps[index];
  const std::string name = name_of(index);
  std::string call = fmt::format("map{}(arguments", index);
  if (step.may_be_faulty) {
    lines.add("Cause {}_fault;", name);
    call += fmt::format(", {}_fault", name);
  }
  for (const int operand : step.operands) {
    call += ", " + name_of(operand);
    if (pass_.steps[operand].may_be_faulty) call += fmt::format(", {}_fault", name_of(operand));
  }
  const std::string type = declarations_.type(step.element);
  if (step.domain > root_domain) lines.add("{0} {1} = kept{2} ? {3}) : {0}{{}};", type, name, step.domain, call);
  else lines.add("{} {} = {});", type, name, call);
}

void LoopEmitter::emit_scan(Lines& lines, int index, bool is_last_run) {
  const Step& step = pass_.steps[index];
  const ScanForm form = vertex_of(index).form;
  const std::string state = fmt::format("state{}{}", index, form.has_init ? "" : ".value");
  const auto give_value = [&] {
    lines.add("const {} {} = {};", declarations_.type(step.element), name_of(index), state);
  };
  const bool may_fault = operator_may_fault(index);
  const std::string advanced = fmt::format("advance{}(arguments{}, {}{})", index,
                                           may_fault ? fmt::format(", fault{}", index) : "", state, items_text(index));

  if (is_last_run)
    for (const int operand : step.operands) emit_note(lines, operand, guard(step.domain));
  if (const std::string head = head_text(index); !head.empty()) {
    if (form.has_init) lines.add("if ({}) {} = {};", head, state, name_of(step.operands.back()));
    else lines.add("if ({}) state{}.present = false;", head, index);
  }
  if (may_fault) lines.add("Cause fault{};", index);
  if (form.exclusive) give_value();
  if (form.has_init) lines.add("{}{} = {};", guard(step.domain), state, advanced);
  else
    lines.add("{0}state{1} = {{state{1}.present ? {2} : enter{1}(arguments{3}), true}};", guard(step.domain), index,
              advanced, items_text(index));
  if (!form.exclusive) give_value();
  if (may_fault && is_last_run) lines.add("faults.note(fault{}, index);", index);
}

void LoopEmitter::emit_fold(Lines& lines, int level, const Carry& carry) {
  std::string total = fmt::format("total{}.{}", level, member(carry));
  // NVRTC would add a bool from memory as the byte that it is, which after a fault may be any.
  if (carry.kind == Carry::Kind::count) return lines.add("{} += kept{} ? 1 : 0;", total, carry.index);
  if (carry.kind == Carry::Kind::latest) {
    const int step = pass_.stores[carry.index].step;
    return lines.add("{}{} = {{{}, true}};", guard(pass_.steps[step].domain), total, name_of(step));
  }
  const Step& scan = pass_.steps[carry.index];
  const Vertex& vertex = vertex_of(carry.index);
  const auto present = [&](const std::string& value) {
    return carry.optional ? fmt::format("{{{}, true}}", value) : value;
  };
  if (carry.restarts) {
    lines.add("if ({}) {} = {{{}, true}};", head_text(carry.index), total,
              vertex.form.has_init
                  ? present(through(vertex.scan.restart, "restart", carry.index, name_of(scan.operands.back())))
                  : "{}");
    total += ".value";
  }
  lines.add("{}{} = {};", guard(scan.domain), total,
            joined(carry, total, present(fmt::format("enter{}(arguments{})", carry.index, items_text(carry.index)))));
}

std::string LoopEmitter::place_of_end(const Step& edge) {
  if (edge.line == none) return "0";
  const Line& line = graph_.lines[edge.line];
  const std::string period = arguments_.divisor(line.period);
  std::string plane = fmt::format("quotient<{}>(index, {})", arguments_.index_type(), period);
  if (line.is_row()) return plane;
  const std::string stride = arguments_.divisor(line.stride);
  return fmt::format("{0} * {1}.value + left_over<{2}>(index, {1})", plane, stride, arguments_.index_type());
}

void LoopEmitter::emit_store(Lines& lines, int index) {
  const Store& store = pass_.stores[index];
  const std::string value = name_of(store.step);
  const std::string condition = store.edge != none ? fmt::format("if ({}) ", name_of(store.edge)) : guard(store.domain);
  emit_note(lines, store.step, store.only_ends_fault ? condition : guard(store.domain));
  if (store.kind == Store::Kind::scatter) {
    emit_scatter(lines, index);
  } else if (store.edge != none) {
    const std::string target = arguments_.output(index);
    lines.add("{}{}[{}] = {};", condition, target, place_of_end(pass_.steps[store.edge]), value);
  } else if (store.kind == Store::Kind::items) {
    if (runs_.routes[index] == Runs::Route::picked)
      lines.add("output{}.put(kept{}, place, {});", index, store.domain, value);
    else if (store.domain > root_domain) lines.add("output{}.push_if(kept{}, {});", index, store.domain, value);
    else lines.add("output{} = {};", index, value);
  }
}

// A place may be out of range after a fault, also after one in an earlier pass.
void LoopEmitter::emit_scatter(Lines& lines, int index) {
  const Store& store = pass_.stores[index];
  const Vertex& scatter = graph_.vertices[store.vertex];
  const std::string_view atomic = scatter.atomic.data();
  const std::string value = name_of(store.step);
  emit_note(lines, store.other, guard(store.domain));
  lines.add("{}if (u64({}) < u64({})) {{", guard(store.domain), name_of(store.other),
            arguments_.quantity({scatter.length}));
  lines.add("auto& target = {}[{}];", arguments_.output(index), name_of(store.other));
  const bool is_plain = atomic.empty() || scatter.atomic == distinct_places;
  if (is_plain || atomic == "atomic_update") lines.add("Cause fault;");
  if (is_plain) {
    lines.add("target = combine{}(arguments, fault, target, {});", index, value);
    lines.add("faults.note(fault, -1);");
  } else if (atomic == "atomic_update") {
    lines.add("atomic_update(&target, {}, [&](auto a, auto b) {{ return combine{}(arguments, fault, a, b); }});", value,
              index);
  } else {
    lines.add("{}(&target, {});", atomic, value);
  }
  lines.add("}}");
}

void LoopEmitter::emit_note(Lines& lines, int step, const std::string& guard) {
  if (pass_.steps[step].may_be_faulty) lines.add("{}faults.note({}_fault, index);", guard, name_of(step));
}

void LoopEmitter::emit_raise_found(Lines& lines) {
  if (may_raise()) lines.add("faults.raise_if_found({});", arguments_.error_word());
}

bool LoopEmitter::has_carries_out() const {
  return std::ranges::any_of(pass_.stores, [](const Store& store) {
    return store.kind != Store::Kind::scatter && (store.domain != root_domain || store.other != none);
  });
}

void LoopEmitter::emit_carries_out(Lines& lines) {
  for (int index = 0; index < std::ssize(pass_.stores); ++index) {
    const Store& store = pass_.stores[index];
    if (store.kind != Store::Kind::ends) continue;
    if (store.domain != root_domain) {
      const std::string last =
          !ends_in_state(graph_, pass_, store)
              ? fmt::format("({}).value", all_of(Carry::Kind::latest, index))
              : fmt::format("state{}{}", store.step, vertex_of(store.step).form.has_init ? "" : ".value");
      lines.add("*{} = {};", arguments_.store_address(index), last);
    }
    if (store.other == none) continue;
    lines.add("if ({} == 0) {{", store.domain == root_domain ? "length" : all_of(Carry::Kind::count, store.domain));
    lines.add("*{} = {};", arguments_.store_address(index), name_of(store.other));
    if (pass_.steps[store.other].may_be_faulty) lines.add("faults.note({}_fault, -1);", name_of(store.other));
    lines.add("}}");
  }
  for (int domain = 1; domain < std::ssize(pass_.domains); ++domain)
    if (const int slot = pass_.domains[domain].length_slot; slot != none) {
      const std::string on_device = arguments_.quantity({slot, true});
      lines.add("{}->length({}) = {} = {};", declarations_.report(), slot, on_device,
                all_of(Carry::Kind::count, domain));
    }
  arguments_.emit_checks(lines, pass_.final_checks, "");
}

}  // namespace sweep::dsl
