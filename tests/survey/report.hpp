#pragma once

#include "measure.hpp"

namespace survey {

/// A line for each case, in groups and worst first, and then the figures of the goal.
void print_report(std::vector<Measurement> results);

}  // namespace survey
