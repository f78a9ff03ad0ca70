#pragma once

#include "dsl/graph.hpp"

namespace sweep::dsl {

/// The single-pass kernel for one of a plan's passes, built from the parts in device/.
PassKernel emit_flat(const Graph& graph, const Plan& plan, int pass, std::span<const TileShape> tiles,
                     const DeviceLimits& gpu);

}  // namespace sweep::dsl
