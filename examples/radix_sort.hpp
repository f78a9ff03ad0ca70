// A stable sort that splits the records by each bit of their keys in turn, the lowest first.
#pragma once

#include <cstdint>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

template <class Key, class Value>
struct Keyed {
  Key key;
  Value value;
};

using Record = Keyed<std::uint32_t, std::uint32_t>;

inline sw::Expression<Record> radix_sort(sw::Expression<Record> records) {
  const auto index = sw::iota(records.size());
  const auto blank = sw::full(Record{}, records.size());
  for (int bit = 0; bit < 32; ++bit) {
    const auto is_clear = records | sw::map([bit](auto record) { return (record.key >> bit & 1) == 0; });
    const auto clear_before = sw::exclusive_scan(is_clear, sw::plus);
    const auto place = sw::where(is_clear, clear_before, sw::reduce(is_clear, sw::plus) + index - clear_before);
    records = sw::scatter(records, place, blank);
  }
  return records;
}

}  // namespace examples
