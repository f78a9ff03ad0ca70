#include "dsl/tuning.hpp"

#include <fmt/format.h>

#include <boost/hana/adapt_struct.hpp>
#include <boost/hana/for_each.hpp>
#include <boost/hana/length.hpp>
#include <map>
#include <sstream>

#include "sweep/detail/environment.hpp"
#include "sweep/error.hpp"

BOOST_HANA_ADAPT_STRUCT(sweep::dsl::Tuning, tile_bytes, tiles_before_doubling, small_tile_bytes, free_tile_bytes,
                        fewest_resident_tiles, prefetch_bytes, matrix_prefetch_bytes, round_bytes, group_bytes,
                        unrolled_instructions, base_registers, skim_registers, row_thread_items, quiet_row_items,
                        tile_bytes_per_carry_word, matrix_registers, matrix_threads, matrix_tile_bytes, tile_row_bytes,
                        fewest_resident_matrix_tiles, most_thread_rows, matrix_batch, column_state_words, short_column,
                        column_threads_to_fill, column_threads, column_batch, striped_items, spread_places,
                        counted_items, sorted_bytes, resident_sort_tiles);

namespace sweep::dsl {

Tuning tuning_with(std::string_view changes) {
  namespace hana = boost::hana;
  static_assert(decltype(hana::length(hana::accessors<Tuning>()))::value * sizeof(int) == sizeof(Tuning),
                "sweep: name the new number above");
  Tuning table;
  std::map<std::string, int*> numbers;
  hana::for_each(hana::accessors<Tuning>(),
                 [&](const auto& member) { numbers[hana::first(member).c_str()] = &hana::second(member)(table); });

  std::istringstream list{std::string(changes)};
  for (std::string change; std::getline(list >> std::ws, change, ',');) {
    const auto number = numbers.extract(change.substr(0, change.find('=')));
    if (number && change == number.key() + "=half") *number.mapped() /= 2;
    else if (number && change == number.key() + "=double") *number.mapped() *= 2;
    else
      throw Error(fmt::format(
          "SWEEP_TUNING has \"{}\"; name each number once, as in tile_bytes=half,round_bytes=double", change));
  }
  return table;
}

const Tuning& tuning() {
  static const Tuning table = tuning_with(detail::environment("SWEEP_TUNING"));
  return table;
}

}  // namespace sweep::dsl
