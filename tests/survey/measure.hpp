// Compiles, checks and times cases.
#pragma once

#include "case.hpp"

namespace survey {

struct Measurement {
  Case drawn;
  std::string failure = {};  // empty if there was none
  int passes = 0;
  double scratch = 0;  // of the first pass, as a share of the bytes moved
  double seconds = 0;
  double share = 0;   // of the speed of a copy on its device
  double growth = 0;  // how many times as long ten times the items take, if the case scales
};

/// Cases that are not drawn for the host run on the default device. With `check`, a small version of each of those is
/// compared with the host's result.
std::vector<Measurement> measure(const std::vector<Case>& cases, bool check);

/// The plan and the CUDA text that an sm_90 gets. It needs no GPU.
std::string source_of(const Case& drawn);

}  // namespace survey
