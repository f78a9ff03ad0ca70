#include "dsl/emit_values.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/faults.hpp"
#include "sweep/error.hpp"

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
    case Opcode::length: define(index, type, table_of(instruction).length); break;
    case Opcode::look_up: {
      const Declarations::Table& table = table_of(instruction);
      const std::string leaf =
          leaf_of(fmt::format("{}[{}]", table.items, operands[0]), table.element, instruction.bits >> 32);
      define(index, type, fmt::format("{} ? read_only({}) : {}{{}}", operands[1], leaf, type));
      break;
    }
    default: define_as(fmt::format("{}({})", instruction.name.data(), fmt::join(operands, ", ")));
  }
}

void ValueEmitter::define(std::uint32_t index, std::string_view type, std::string_view text) {
  Emitted emitted = operand_faults(index);
  emitted.value = fmt::format("value{}", variables_++);
  lines_.add("{} {} = {};", type, emitted.value, text);
  if (const std::string own = own_fault(index); !own.empty())
    emitted.fault += (emitted.fault.empty() ? "" : " || ") + own;
  if (!tracks_faults_) emitted.fault.clear();
  if (emitted.fault.find(' ') != std::string::npos)
    lines_.add("Cause {}_fault = {};", emitted.value, std::exchange(emitted.fault, emitted.value + "_fault"));
  values_[index] = std::move(emitted);
}

Emitted ValueEmitter::operand_faults(std::uint32_t index) {
  Emitted all;
  std::vector<std::string> causes;
  for (int i = 0; i < body_[index].operand_count; ++i) {
    const Emitted& one = operand(index, i);
    if (one.fault.empty() || std::ranges::count(causes, one.fault) > 0) continue;
    const bool is_side = body_[index].opcode == Opcode::select && i > 0;
    causes.push_back(is_side ? fmt::format("({}{} && ({}))", i == 1 ? "" : "!", operand(index, 0).value, one.fault)
                             : one.fault);
  }
  all.fault = fmt::format("{}", fmt::join(causes, " || "));
  return all;
}

std::string ValueEmitter::own_fault(std::uint32_t index) {
  if (body_[index].opcode == Opcode::bounded)
    return fmt::format("outside({}, {})", operand(index, 0).value, operand(index, 1).value);
  return may_divide_by_zero(body_, body_[index]) ? fmt::format("by_zero({} == 0)", operand(index, 1).value) : "";
}

const Declarations::Table& ValueEmitter::table_of(const Instruction& instruction) const {
  const auto found = declarations_.tables.find(static_cast<int>(instruction.bits));
  if (found == declarations_.tables.end())
    throw Error("sweep::at belongs in a pipeline; pass a kernel its table as a view");
  return found->second;
}

}  // namespace sweep::dsl
