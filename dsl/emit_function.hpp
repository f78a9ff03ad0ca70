#pragma once

#include "dsl/cuda_text.hpp"
#include "sweep/detail/trace.hpp"

namespace sweep::dsl {

/// A traced function's interface:
///   Result name(const Arguments& arguments, [Cause& fault,] const A& a, [const Cause& a_fault,] ...)
struct Signature {
  struct Parameter {
    std::string name;
    const Layout* type = nullptr;
    bool may_be_faulty = false;
  };

  std::string name;
  const Layout* result = nullptr;
  std::vector<Parameter> parameters;
  bool reports_faults = false;
};

void emit_function(Lines& lines, Declarations& declarations, const Code& code, Function function,
                   const Signature& signature);

}  // namespace sweep::dsl
