#include "dsl/emit_function.hpp"

#include <fmt/ranges.h>

#include "dsl/emit_values.hpp"
#include "dsl/faults.hpp"
#include "sweep/error.hpp"

namespace sweep::dsl {
namespace {

std::vector<std::string> parameters_of(const Signature& signature, Declarations& declarations) {
  std::vector<std::string> list{"const Arguments& arguments"};
  if (signature.reports_faults) list.emplace_back("Cause& fault");
  for (const Signature::Parameter& parameter : signature.parameters) {
    list.push_back(fmt::format("const {}& {}", declarations.type(parameter.type), parameter.name));
    if (parameter.may_be_faulty) list.push_back(fmt::format("const Cause& {}_fault", parameter.name));
  }
  return list;
}

}  // namespace

void emit_function(Lines& lines, Declarations& declarations, const Code& code, Function function,
                   const Signature& signature) {
  const std::span body = instructions_of(code, function);
  const std::string result_type = declarations.type(signature.result);
  ValueEmitter values(lines, declarations, body, signature.reports_faults);
  lines.add("SWEEP_INLINE {} {}({}) {{", result_type, signature.name,
            fmt::join(parameters_of(signature, declarations), ", "));
  if (!signature.result->is_scalar) lines.add("{} result{{}};", result_type);

  std::uint32_t results = 0;
  for (std::uint32_t index = 0; index < body.size(); ++index) {
    const Instruction& instruction = body[index];
    if (instruction.opcode == Opcode::argument) {
      const Signature::Parameter& parameter = signature.parameters[instruction.operands[0]];
      values.at(index) = {leaf_of(parameter.name, parameter.type, instruction.operands[1]),
                          parameter.may_be_faulty ? parameter.name + "_fault" : ""};
    } else if (instruction.opcode == Opcode::result) {
      const Emitted& leaf = values.operand(index, 0);
      if (!leaf.fault.empty()) lines.add("fault = fault || {};", leaf.fault);
      if (signature.result->is_scalar) lines.add("return {};", leaf.value);
      else lines.add("{} = {};", leaf_of("result", signature.result, results++), leaf.value);
    } else if (instruction.opcode > Opcode::result) {
      throw Error("when, loop and var belong in a kernel's body; in a map or an operator, write sweep::where");
    } else {
      values.emit(index);
    }
  }
  if (!signature.result->is_scalar) lines.add("return result;");
  lines.add("}}");
  lines.blank();
}

}  // namespace sweep::dsl
