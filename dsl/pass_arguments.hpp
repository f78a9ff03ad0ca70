// The text by which a pass's kernel reaches its memory and its numbers. Each use declares the argument that it needs.
#pragma once

#include "dsl/cuda_text.hpp"
#include "dsl/graph.hpp"

namespace sweep::dsl {

constexpr bool moves_vectors(Access access) { return access == Access::aligned || access == Access::aligned_rows; }

class PassArguments {
 public:
  PassArguments(const Graph& graph, const Plan& plan, const Pass& pass, Declarations& declarations);

  /// The name of a step's value.
  [[nodiscard]] std::string name_of(int step) const;

  /// The type that holds any index of the pass.
  [[nodiscard]] std::string_view index_type() const { return narrow_ ? "u32" : "u64"; }

  // Pointers.
  std::string load_address(int step);
  std::string store_address(int store);

  // Globals: a pointer and a spacing.
  std::string input(int step);
  std::string output(int store);

  std::string spacing(int step);
  std::string divisor(int number);
  std::string quantity(Quantity quantity);
  std::string chunk();
  std::string status();
  std::string error_word();

  /// Declares the tables of the pass, for the functions that look into them.
  void declare_tables();

  /// `on_failure` is a statement, or empty.
  void emit_checks(Lines& lines, const std::vector<Check>& checks, std::string_view on_failure);

 private:
  std::string spacing(const Addressing& addressing, const std::string& name, bool is_narrow);

  const Plan& plan_;
  const Pass& pass_;
  Declarations& declarations_;
  bool narrow_;
};

}  // namespace sweep::dsl
