#pragma once

#include "sweep/detail/flat_region.hpp"

namespace sweep::dsl {

/// Whether two regions may share a byte. Interleaved regions of one stride do not.
bool may_overlap(const detail::FlatRegion& a, const detail::FlatRegion& b);

bool same_items(const detail::FlatRegion& a, const detail::FlatRegion& b);

}  // namespace sweep::dsl
