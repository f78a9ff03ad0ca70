#pragma once

#include <string>

namespace sweep::dsl {

/// The device templates and the portable headers as one text, which every kernel's source follows.
const std::string& device_library();

/// parameter_types.cuh, which follows a user's own source.
const std::string& parameter_types_library();

}  // namespace sweep::dsl
