#pragma once

#include "dsl/carries.hpp"
#include "dsl/cuda_text.hpp"

namespace sweep::dsl {

/// What precedes a pass's kernel: its traced functions, named by role and step as in `map3` and `advance4`, and for
/// each level a struct `Carry<level>` and the functor `Join<level>`.
void emit_definitions(Lines& lines, Declarations& declarations, const Graph& graph, const Pass& pass,
                      const std::vector<Level>& levels);

/// A carry's field in its level's struct.
std::string member(const Carry& carry);

/// The join of two values of a carry, without its flag for restarts.
std::string joined(const Carry& carry, const std::string& earlier, const std::string& later);

/// A scan's operands without its heads and its first state.
std::span<const int> items_of(const Graph& graph, const Step& scan);

}  // namespace sweep::dsl
