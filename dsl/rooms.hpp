#pragma once

#include "sweep/detail/plan.hpp"

namespace sweep::dsl {

/// Gives each temporary a room. One that no later pass reads leaves its room to the next of its length.
void share_rooms(detail::Plan& plan);

}  // namespace sweep::dsl
