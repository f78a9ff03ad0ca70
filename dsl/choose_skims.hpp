// What a flat pass does in its two skims.
#pragma once

#include "dsl/runs.hpp"

namespace sweep::dsl {

/// The steps that follow from the inputs and an item's index alone.
StepSet skimmable_steps(const Pass& pass);

/// Leaves the maps after the scans to the last skim, if all outputs can go that way. Says whether it did.
bool choose_last_skim(Runs& runs);

/// Condenses each group of inputs of which the runs need only fewer bytes. Gives the inputs that need no stage then.
StepSet choose_first_skim(Runs& runs);

}  // namespace sweep::dsl
