// Which traced values can be faulty. Code that cannot fault carries no flags and reads back no error word.
#pragma once

#include <algorithm>
#include <span>

#include "sweep/detail/trace.hpp"

namespace sweep::dsl {

inline std::span<const detail::Instruction> instructions_of(const detail::Code& code, detail::Function function) {
  return std::span(code.instructions).subspan(function.first, function.count);
}

inline bool may_divide_by_zero(std::span<const detail::Instruction> function, const detail::Instruction& instruction) {
  if (instruction.opcode != detail::Opcode::division) return false;
  const detail::Instruction& divisor = function[instruction.operands[1]];
  return divisor.opcode != detail::Opcode::constant || divisor.bits == 0;
}

inline bool may_fault(const detail::Code& code, detail::Function function) {
  const std::span body = instructions_of(code, function);
  return std::ranges::any_of(body, [&](const detail::Instruction& one) {
    return one.opcode == detail::Opcode::bounded || may_divide_by_zero(body, one);
  });
}

}  // namespace sweep::dsl
