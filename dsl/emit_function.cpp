#include "dsl/emit_function.hpp"

#include <fmt/ranges.h>

#include "dsl/faults.hpp"

namespace sweep::dsl {
namespace {

std::string leaf_of(std::string_view variable, const Layout* type, std::uint32_t leaf) {
  return type->is_scalar ? std::string(variable) : fmt::format("{}.field{}", variable, leaf);
}

class FunctionEmitter {
 public:
  FunctionEmitter(Lines& lines, Declarations& declarations, std::span<const Instruction> body,
                  const Signature& signature)
      : lines_(lines), declarations_(declarations), body_(body), signature_(signature) {}

  void emit() {
    const std::string result_type = declarations_.type(signature_.result);
    lines_.add("SWEEP_INLINE {} {}({}) {{", result_type, signature_.name, fmt::join(parameters(), ", "));
    if (!signature_.result->is_scalar) lines_.add("{} result{{}};", result_type);
    for (const Instruction& instruction : body_) values_.push_back(evaluate(instruction));
    if (!signature_.result->is_scalar) lines_.add("return result;");
    lines_.add("}}");
    lines_.blank();
  }

 private:
  struct Emitted {
    std::string value;
    std::string fault;  // empty if it cannot be faulty
  };

  std::vector<std::string> parameters() {
    std::vector<std::string> list{"const Arguments& arguments"};
    if (signature_.reports_faults) list.emplace_back("bool& faulty");
    for (const Signature::Parameter& parameter : signature_.parameters) {
      list.push_back(fmt::format("const {}& {}", declarations_.type(parameter.type), parameter.name));
      if (parameter.may_be_faulty) list.push_back(fmt::format("bool {}_faulty", parameter.name));
    }
    return list;
  }

  Emitted evaluate(const Instruction& instruction) {
    switch (instruction.opcode) {
      case Opcode::argument: {
        const Signature::Parameter& parameter = signature_.parameters[instruction.operands[0]];
        return {leaf_of(parameter.name, parameter.type, instruction.operands[1]),
                parameter.may_be_faulty ? parameter.name + "_faulty" : ""};
      }
      case Opcode::constant: return {literal(instruction.type, instruction.bits), ""};
      case Opcode::parameter: return {declarations_.parameter(instruction.type, instruction.bits), ""};
      case Opcode::result: return give_result(values_[instruction.operands[0]]);
      default: return compute(instruction);
    }
  }

  Emitted give_result(const Emitted& leaf) {
    if (signature_.reports_faults && !leaf.fault.empty()) lines_.add("faulty |= {};", leaf.fault);
    if (signature_.result->is_scalar) lines_.add("return {};", leaf.value);
    else lines_.add("{} = {};", leaf_of("result", signature_.result, results_++), leaf.value);
    return {};
  }

  Emitted compute(const Instruction& instruction) {
    std::vector<std::string> operands;
    operands.reserve(instruction.operand_count);
    for (int i = 0; i < instruction.operand_count; ++i) operands.push_back(values_[instruction.operands[i]].value);
    const std::string_view type = type_name(instruction.type);
    Emitted emitted{fmt::format("value{}", variables_++), ""};
    if (instruction.opcode == Opcode::convert)
      lines_.add("const {0} {1} = convert<{0}>({2});", type, emitted.value, operands[0]);
    else if (instruction.opcode == Opcode::select)
      lines_.add("const {} {} = {} ? {} : {};", type, emitted.value, operands[0], operands[1], operands[2]);
    else lines_.add("const {} {} = {}({});", type, emitted.value, instruction.name.data(), fmt::join(operands, ", "));

    if (const std::vector<std::string> causes = fault_causes(instruction);
        signature_.reports_faults && !causes.empty()) {
      emitted.fault = emitted.value + "_faulty";
      lines_.add("const bool {} = {};", emitted.fault, fmt::join(causes, " || "));
    }
    return emitted;
  }

  [[nodiscard]] std::vector<std::string> fault_causes(const Instruction& instruction) const {
    const auto operand = [&](int i) -> const Emitted& { return values_[instruction.operands[i]]; };
    std::vector<std::string> causes;
    for (int i = 0; i < instruction.operand_count; ++i) {
      if (operand(i).fault.empty()) continue;
      if (instruction.opcode != Opcode::select || i == 0) causes.push_back(operand(i).fault);
      else causes.push_back(fmt::format("({}{} && {})", i == 1 ? "" : "!", operand(0).value, operand(i).fault));
    }
    if (may_divide_by_zero(body_, instruction)) causes.push_back(operand(1).value + " == 0");
    return causes;
  }

  Lines& lines_;
  Declarations& declarations_;
  std::span<const Instruction> body_;
  const Signature& signature_;
  std::vector<Emitted> values_;
  int variables_ = 0;
  std::uint32_t results_ = 0;
};

}  // namespace

void emit_function(Lines& lines, Declarations& declarations, const Code& code, Function function,
                   const Signature& signature) {
  FunctionEmitter(lines, declarations, instructions_of(code, function), signature).emit();
}

}  // namespace sweep::dsl
