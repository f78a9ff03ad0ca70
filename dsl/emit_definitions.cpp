#include "dsl/emit_definitions.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/emit_function.hpp"
#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

class DefinitionEmitter {
 public:
  DefinitionEmitter(Lines& lines, Declarations& declarations, const Graph& graph, const Pass& pass)
      : lines_(lines), declarations_(declarations), graph_(graph), pass_(pass) {}

  void emit_functions() {
    for (int index = 0; const Step& step : pass_.steps) {
      if (step.kind == Step::Kind::map) emit_map(index, step);
      if (step.kind == Step::Kind::scan) emit_scan(index, step);
      ++index;
    }
    for (int index = 0; const Store& store : pass_.stores) {
      if (store.kind == Store::Kind::scatter) {
        const Vertex& scatter = graph_.vertices[store.vertex];
        emit("combine", index, scatter.map, scatter.element, {{"earlier", scatter.element}, {"later", scatter.element}},
             true);
      }
      ++index;
    }
  }

  void emit_level(int number, const Level& level) {
    lines_.add("struct Carry{} {{", number);
    std::vector<std::string> restarted;
    for (const Carry& carry : level.carries) {
      std::string type = declarations_.type(carry.type);
      if (carry.optional) type = fmt::format("Maybe<{}>", type);
      lines_.add("{} {};", carry.restarts ? fmt::format("Segment<{}>", type) : type, member(carry));
      if (restarts_often(graph_, pass_, carry)) restarted.push_back(fmt::format("carry.{}.restarted", member(carry)));
    }
    lines_.add("}};");
    lines_.add("static_assert(sizeof(Carry{}) == {});", number, level.bytes);
    lines_.blank();
    if (restarted.size() == level.carries.size()) {
      lines_.add("SWEEP_INLINE bool has_restarted(const Carry{}& carry) {{ return {}; }}", number,
                 fmt::join(restarted, " && "));
      lines_.blank();
    }

    lines_.add("struct Join{} {{", number);
    lines_.add("const Arguments& arguments;");
    lines_.blank();
    lines_.add("SWEEP_INLINE Carry{0} operator()(const Carry{0}& earlier, const Carry{0}& later) const {{", number);
    lines_.add("return {{");
    for (const Carry& carry : level.carries) {
      const std::string earlier = "earlier." + member(carry);
      const std::string later = "later." + member(carry);
      if (carry.restarts)
        lines_.add("{{{1}.restarted ? {1}.value : {2}, bool({0}.restarted | {1}.restarted)}},", earlier, later,
                   joined(carry, earlier + ".value", later + ".value"));
      else lines_.add("{},", joined(carry, earlier, later));
    }
    lines_.add("}};");
    lines_.add("}}");
    lines_.add("}};");
    lines_.blank();
  }

 private:
  void emit(std::string_view role, int index, Function function, const Layout* result,
            std::vector<Signature::Parameter> parameters, bool reports_faults = false) {
    if (function)
      emit_function(lines_, declarations_, graph_.code, function,
                    {fmt::format("{}{}", role, index), result, std::move(parameters), reports_faults});
  }

  [[nodiscard]] std::vector<Signature::Parameter> parameters_for(std::span<const int> steps, bool with_faults) const {
    std::vector<Signature::Parameter> parameters;
    for (const int step : steps)
      parameters.push_back({fmt::format("item{}", parameters.size()), pass_.steps[step].element,
                            with_faults && pass_.steps[step].may_be_faulty});
    return parameters;
  }

  void emit_map(int index, const Step& map) {
    emit("map", index, graph_.vertices[map.vertex].map, map.element, parameters_for(map.operands, true),
         map.may_be_faulty);
  }

  void emit_scan(int index, const Step& scan) {
    const ScanCode& code = graph_.vertices[scan.vertex].scan;
    const Layout* state = scan.element;
    std::vector<Signature::Parameter> parameters = parameters_for(items_of(graph_, scan), false);
    emit("enter", index, code.enter, code.carry, parameters);
    parameters.insert(parameters.begin(), {"state", state});
    // Only the sequential loop's own steps raise: a join also meets partial results that no item ever has.
    emit("advance", index, code.advance, state, parameters, may_fault(graph_.code, code.advance));
    emit("join", index, code.join, code.carry, {{"earlier", code.carry}, {"later", code.carry}});
    if (code.resume != code.join) emit("resume", index, code.resume, state, {{"state", state}, {"carry", code.carry}});
    emit("neutral_of", index, code.neutral, code.carry, {});
    if (!graph_.vertices[scan.vertex].form.has_heads && scan.restart == none) return;
    emit("restart", index, code.restart, code.carry, {{"state", state}});
    emit("finish", index, code.finish, state, {{"carry", code.carry}});
  }

  Lines& lines_;
  Declarations& declarations_;
  const Graph& graph_;
  const Pass& pass_;
};

}  // namespace

void emit_definitions(Lines& lines, Declarations& declarations, const Graph& graph, const Pass& pass,
                      const std::vector<Level>& levels) {
  DefinitionEmitter emitter(lines, declarations, graph, pass);
  emitter.emit_functions();
  for (int number = 0; const Level& level : levels) emitter.emit_level(number++, level);
}

std::string member(const Carry& carry) {
  constexpr std::array names{"scan", "count", "latest"};  // by Carry::Kind
  return fmt::format("{}{}", names[static_cast<std::size_t>(carry.kind)], carry.index);
}

std::string joined(const Carry& carry, const std::string& earlier, const std::string& later) {
  if (carry.kind == Carry::Kind::count) return fmt::format("{} + {}", earlier, later);
  if (carry.kind == Carry::Kind::latest) return fmt::format("{1}.present ? {1} : {0}", earlier, later);
  if (carry.optional) return fmt::format("join_present<join{}>(arguments, {}, {})", carry.index, earlier, later);
  return fmt::format("join{}(arguments, {}, {})", carry.index, earlier, later);
}

std::span<const int> items_of(const Graph& graph, const Step& scan) {
  return std::span(scan.operands).first(graph.vertices[scan.vertex].form.items_among(scan.operands.size()));
}

}  // namespace sweep::dsl
