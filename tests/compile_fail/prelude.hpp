// The one header that a case includes. It is precompiled.
#ifndef SWEEP_COMPILE_FAIL_PRELUDE  // g++ warns of `#pragma once` in the file that it precompiles
#define SWEEP_COMPILE_FAIL_PRELUDE

#include <algorithm>
#include <array>
#include <cstdint>
#include <sweep/sweep.hpp>
#include <tuple>
#include <vector>

#ifdef SWEEP_TEST_SHARDS
#include <sweep/mpi.hpp>
#endif

namespace sw = sweep;

template <class T>
struct Pair {
  T first, second;
};

#endif
