// What every test file needs. The build precompiles it.
#pragma once

#include <cmath>
#include <functional>
#include <limits>
#include <numeric>

#include "support/devices.hpp"
#include "support/reference.hpp"
