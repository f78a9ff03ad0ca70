#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

/// The passes that compute a graph's outputs, without their kernels. Both devices run the same ones.
Plan plan_passes(const Graph& graph);

}  // namespace sweep::dsl
