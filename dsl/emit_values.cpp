#include "dsl/emit_values.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/faults.hpp"

namespace sweep::dsl {

std::string leaf_of(std::string_view variable, const Layout* type, std::uint64_t leaf) {
  return type->is_scalar ? std::string(variable) : fmt::format("{}.field{}", variable, leaf);
}

void ValueEmitter::emit(std::uint32_t index) {
  const Instruction& instruction = body_[index];
  std::vector<std::string> operands(instruction.operand_count);
  for (int i = 0; i < instruction.operand_count; ++i) operands[i] = operand(index, i).value;
  const std::string_view type = type_name(instruction.type);
  const auto define_as = [&](std::string_view text) { define(index, fmt::format("const {}", type), text); };
  switch (instruction.opcode) {
    case Opcode::constant: values_[index] = {literal(instruction.type, instruction.bits)}; break;
    case Opcode::parameter: values_[index] = {declarations_.parameter(instruction.type, instruction.bits)}; break;
    case Opcode::convert: define_as(fmt::format("convert<{}>({})", type, operands[0])); break;
    case Opcode::select: define(index, type, fmt::format("{} ? {} : {}", operands[0], operands[1], operands[2])); break;
    case Opcode::bounded: define(index, type, operands[0]); break;
    default: define_as(fmt::format("{}({})", instruction.name.data(), fmt::join(operands, ", ")));
  }
}

void ValueEmitter::define(std::uint32_t index, std::string_view type, std::string_view text) {
  Emitted emitted = operand_faults(index);
  emitted.value = fmt::format("value{}", variables_++);
  lines_.add("{} {} = {};", type, emitted.value, text);
  if (const std::string own = own_fault(index); !own.empty()) {
    emitted.fault += (emitted.fault.empty() ? "" : " || ") + own;
    emitted.origins.push_back(index);
  }
  if (!tracks_faults_) emitted.fault.clear();
  if (emitted.fault.find(' ') != std::string::npos)
    lines_.add("bool {}_faulty = {};", emitted.value, std::exchange(emitted.fault, emitted.value + "_faulty"));
  values_[index] = std::move(emitted);
}

Emitted ValueEmitter::operand_faults(std::uint32_t index) {
  Emitted all;
  std::vector<std::string> causes;
  for (int i = 0; i < body_[index].operand_count; ++i) {
    const Emitted& one = operand(index, i);
    if (one.fault.empty()) continue;
    const bool is_side = body_[index].opcode == Opcode::select && i > 0;
    causes.push_back(is_side ? fmt::format("({}{} && ({}))", i == 1 ? "" : "!", operand(index, 0).value, one.fault)
                             : one.fault);
    for (const std::uint32_t origin : one.origins)
      if (std::ranges::count(all.origins, origin) == 0) all.origins.push_back(origin);
  }
  all.fault = fmt::format("{}", fmt::join(causes, " || "));
  return all;
}

std::string ValueEmitter::own_fault(std::uint32_t index) {
  // Signed, like a body's own `i < v.size()`, so that the compiler drops a check that such a guard has made.
  if (body_[index].opcode == Opcode::bounded)
    return fmt::format("({0} < 0 || {0} >= {1})", operand(index, 0).value, operand(index, 1).value);
  return may_divide_by_zero(body_, body_[index]) ? operand(index, 1).value + " == 0" : "";
}

}  // namespace sweep::dsl
