// Which bools of a flat pass are flags, and which stores are picked by them.
#pragma once

#include "dsl/runs.hpp"

namespace sweep::dsl {

/// Makes a flag of every bool that the runs use and that can be one. Those that read `skimmed` inputs are skimmed.
void choose_flags(const Graph& graph, Runs& runs, const StepSet& skimmed);

void choose_picks(Runs& runs);

}  // namespace sweep::dsl
