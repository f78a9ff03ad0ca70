// The instructions that compute, as CUDA text. Functions and kernels add their own to these.
#pragma once

#include <span>

#include "dsl/cuda_text.hpp"
#include "sweep/detail/trace.hpp"

namespace sweep::dsl {

struct Emitted {
  std::string value;
  std::string fault{};  // a Cause; empty if the value cannot be faulty
};

class ValueEmitter {
 public:
  ValueEmitter(Lines& lines, Declarations& declarations, std::span<const Instruction> body, bool tracks_faults)
      : lines_(lines), declarations_(declarations), body_(body), tracks_faults_(tracks_faults), values_(body.size()) {}

  /// A constant, a parameter, a conversion, a call, a selection, a bounded index or a look-up.
  void emit(std::uint32_t index);

  /// Declares `type value<n> = text`, which is faulty where the instruction or its operands are.
  void define(std::uint32_t index, std::string_view type, std::string_view text);

  [[nodiscard]] Emitted& at(std::uint32_t index) { return values_[index]; }
  [[nodiscard]] Emitted& operand(std::uint32_t index, int which) { return values_[body_[index].operands[which]]; }

  /// The fault of an instruction's operands, as a Cause. Empty if they have none.
  [[nodiscard]] Emitted operand_faults(std::uint32_t index);

 private:
  /// The Cause of a fault that begins at an instruction. Empty if none can.
  [[nodiscard]] std::string own_fault(std::uint32_t index);

  [[nodiscard]] const Declarations::Table& table_of(const Instruction& instruction) const;

  Lines& lines_;
  Declarations& declarations_;
  std::span<const Instruction> body_;
  bool tracks_faults_;
  std::vector<Emitted> values_;
  int variables_ = 0;
};

std::string leaf_of(std::string_view variable, const Layout* type, std::uint64_t leaf);

}  // namespace sweep::dsl
