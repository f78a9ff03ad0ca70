#pragma once

#include "case.hpp"

namespace survey {

/// The items of each output, as bytes.
using Outputs = std::vector<std::vector<std::uint8_t>>;

/// Throws at the first difference. Integers must be equal, and floats close, relative to the largest of their output.
void require_same(Type type, const Outputs& found, const Outputs& wanted);

}  // namespace survey
