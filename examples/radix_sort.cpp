// Sorts records among which many keys repeat. The pipeline is in radix_sort.hpp.
#include "radix_sort.hpp"

#include "checking.hpp"

namespace sw = sweep;

int main() try {
  constexpr std::int64_t size = 50'000, distinct = 5'000;
  examples::Random random;
  const auto choices = random.uniform<std::uint32_t>(distinct, 0, UINT32_MAX);
  std::vector<examples::Record> records;
  for (const int choice : random.uniform<int>(size, 0, distinct - 1))
    records.push_back({choices[choice], static_cast<std::uint32_t>(records.size())});

  const auto sorted = sw::to_vector(examples::radix_sort(sw::from(records))).sync();

  // Each value is its record's first position, so this order is the stable one.
  std::ranges::sort(records, {}, [](const auto& record) { return std::pair(record.key, record.value); });
  const auto fields_of = [](const std::vector<examples::Record>& list) {
    std::vector<std::uint32_t> fields;
    for (const auto& [key, value] : list) fields.insert(fields.end(), {key, value});
    return fields;
  };
  examples::require_same("fields", fields_of(sorted), fields_of(records));
  std::cout << "sorted " << size << " records, as std::sort does\n";
} catch (const std::exception& error) {
  return examples::failed("radix_sort", error);
}
