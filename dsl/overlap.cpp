#include "dsl/overlap.hpp"

#include <algorithm>
#include <cstdlib>

namespace sweep::dsl {
namespace {

std::int64_t address(const Footprint& x) { return reinterpret_cast<std::intptr_t>(x.region.data); }
std::int64_t pitch(const Footprint& x) { return x.region.stride * x.item_bytes; }
std::int64_t lowest(const Footprint& x) {
  return address(x) + std::min<std::int64_t>(0, (x.region.size - 1) * pitch(x));
}
std::int64_t end(const Footprint& x) { return lowest(x) + (x.region.size - 1) * std::abs(pitch(x)) + x.item_bytes; }

}  // namespace

// Addresses are unified, so regions on different devices are apart unless they really are the same memory.
bool may_overlap(const Footprint& a, const Footprint& b) {
  if (!a.region.data || !b.region.data || a.region.size == 0 || b.region.size == 0) return false;
  if (end(a) <= lowest(b) || end(b) <= lowest(a)) return false;
  const std::int64_t period = std::abs(pitch(a));
  if (period == 0 || period != std::abs(pitch(b))) return true;
  const std::int64_t shift = ((address(b) - address(a)) % period + period) % period;
  return shift < a.item_bytes || shift + b.item_bytes > period;
}

bool same_items(const Footprint& a, const Footprint& b) {
  return a.region.data == b.region.data && a.region.size == b.region.size && a.region.stride == b.region.stride &&
         a.item_bytes == b.item_bytes;
}

}  // namespace sweep::dsl
