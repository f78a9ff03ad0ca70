#pragma once

#include <string>

namespace sweep::dsl {

/// The device templates and the portable headers as one text, which every kernel's source follows.
const std::string& device_library();

}  // namespace sweep::dsl
