#include "sweep/detail/trace.hpp"

#include <cstring>
#include <type_traits>

#include "sweep/error.hpp"

namespace sweep::detail {
namespace {

static_assert(std::has_unique_object_representations_v<Instruction>);

thread_local Trace* innermost = nullptr;
thread_local std::uint32_t traces_begun = 0;

[[noreturn]] void throw_escaped() {
  throw Error("a traced value was used outside the call of the lambda that made it; return it instead of keeping it");
}

}  // namespace

Trace::Trace(Code& code, Literals literals)
    : code_(code),
      literals_(literals),
      first_(static_cast<std::uint32_t>(code.instructions.size())),
      serial_(++traces_begun | 1U << 31),
      outer_(std::exchange(innermost, this)) {}

Trace::~Trace() { innermost = outer_; }

Trace& Trace::current() {
  if (!innermost)
    throw Error("a traced value was used outside the call of its lambda, or when, loop or var outside a kernel's body");
  return *innermost;
}

ValueId Trace::argument(ScalarType type, std::uint32_t argument, std::uint32_t leaf) {
  return append({.opcode = Opcode::argument, .type = type, .operands = {argument, leaf}});
}

ValueId Trace::literal(ScalarType type, const void* value, std::size_t bytes) {
  if (literals_ == Literals::compiled_in) return constant(type, value, bytes);
  const std::size_t place = code_.parameters.size();
  code_.parameters.resize(place + bytes);
  std::memcpy(&code_.parameters[place], value, bytes);
  return append({.opcode = Opcode::parameter, .type = type, .bits = place});
}

ValueId Trace::constant(ScalarType type, const void* value, std::size_t bytes) {
  Instruction instruction{.opcode = Opcode::constant, .type = type};
  std::memcpy(&instruction.bits, value, bytes);
  return append(instruction);
}

ValueId Trace::record(Opcode opcode, ScalarType type, std::initializer_list<ValueId> operands, const Name& name,
                      std::uint64_t bits) {
  Instruction instruction{.opcode = opcode, .type = type, .bits = bits, .name = name};
  for (const ValueId operand : operands) {
    if (operand.trace != serial_) throw_escaped();
    instruction.operands[instruction.operand_count++] = operand.index;
  }
  return append(instruction);
}

ValueId Trace::pointer(Opcode opcode, const Layout* element, std::size_t place) {
  return append({.opcode = opcode,
                 .operands = {static_cast<std::uint32_t>(place)},
                 .bits = reinterpret_cast<std::uintptr_t>(element)});
}

Function Trace::function() const { return {first_, static_cast<std::uint32_t>(code_.instructions.size()) - first_}; }

ValueId Trace::append(const Instruction& instruction) {
  const ValueId id{function().count, serial_};
  code_.instructions.push_back(instruction);
  return id;
}

}  // namespace sweep::detail
