#include "sweep/detail/trace.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "sweep/detail/node.hpp"
#include "sweep/error.hpp"

namespace sweep::detail {
namespace {

static_assert(std::has_unique_object_representations_v<Instruction>);

thread_local Trace* innermost = nullptr;
thread_local std::uint32_t traces_begun = 0;

// An array makes a new node each time that it is used.
bool same_table(const Node& a, const Node& b) {
  return &a == &b || (a.kind == Node::Kind::source && b.kind == Node::Kind::source && a.element == b.element &&
                      a.region.data == b.region.data && a.region.argument == b.region.argument && a.shape == b.shape &&
                      a.region.strides == b.region.strides);
}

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

std::uint32_t Trace::table(const NodePtr& node) {
  const auto known =
      std::ranges::find_if(code_.tables, [&](const Table& table) { return same_table(*table.node, *node); });
  if (known != code_.tables.end()) return static_cast<std::uint32_t>(known - code_.tables.begin());
  code_.tables.push_back({node, code_.parameters.size()});
  const Strides strides = node->stored_strides();
  for (int axis = 0; axis < node->shape.rank(); ++axis) {
    const std::array numbers{node->shape.extent(axis), strides[axis]};
    std::ranges::copy(std::as_bytes(std::span(numbers)), std::back_inserter(code_.parameters));
  }
  return static_cast<std::uint32_t>(code_.tables.size()) - 1;
}

ValueId Trace::table_extent(std::uint32_t table, int axis) {
  if (code_.tables[table].node->data_dependent) return record(Opcode::length, ScalarType::i64, {}, {}, table);
  return record(Opcode::parameter, ScalarType::i64, {}, {},
                code_.tables[table].place + 2 * sizeof(std::int64_t) * axis);
}

ValueId Trace::table_stride(std::uint32_t table, int axis) {
  return record(Opcode::parameter, ScalarType::i64, {}, {},
                code_.tables[table].place + sizeof(std::int64_t) * (2 * axis + 1));
}

Function Trace::function() const { return {first_, static_cast<std::uint32_t>(code_.instructions.size()) - first_}; }

ValueId Trace::append(const Instruction& instruction) {
  const ValueId id{function().count, serial_};
  code_.instructions.push_back(instruction);
  return id;
}

}  // namespace sweep::detail
