#pragma once

#include "sweep/detail/plan.hpp"

namespace sweep::dsl {

struct Footprint {
  detail::FlatRegion region;
  std::int64_t item_bytes;
};

/// Whether two regions may share a byte. Interleaved regions of one stride do not.
bool may_overlap(const Footprint& a, const Footprint& b);

bool same_items(const Footprint& a, const Footprint& b);

}  // namespace sweep::dsl
