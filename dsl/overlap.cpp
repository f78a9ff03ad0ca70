#include "dsl/overlap.hpp"

namespace sweep::dsl {

// Addresses are unified, so regions on different devices are apart unless they really are the same memory.
bool may_overlap(const detail::FlatRegion& a, const detail::FlatRegion& b) {
  if (!a.span().meets(b.span())) return false;
  const std::int64_t period = std::abs(a.stride() * a.item_bytes);
  if (a.axes.rank > 1 || b.axes.rank > 1 || period == 0 || period != std::abs(b.stride() * b.item_bytes)) return true;
  const std::int64_t shift = ((b.data - a.data) % period + period) % period;
  return shift < a.item_bytes || shift + b.item_bytes > period;
}

bool same_items(const detail::FlatRegion& a, const detail::FlatRegion& b) {
  return a.data == b.data && a.size == b.size && a.item_bytes == b.item_bytes && a.stride() == b.stride() &&
         a.axes.rank == b.axes.rank && (a.axes.rank == 1 || a.axes == b.axes);
}

}  // namespace sweep::dsl
