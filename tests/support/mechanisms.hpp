// Runs a result, and checks that a GPU would take it the way that the test is about.
#pragma once

#include "support/support.hpp"

namespace test {

using Byte = std::uint8_t;
using Word = std::uint32_t;
using Words = std::vector<Word>;

inline constexpr auto tiny = sw::tile<32, 2>;
inline constexpr auto usual = sw::tile<64, 16>;

/// Text that a kernel has only if it takes that way.
namespace way {
inline constexpr std::string_view tests = "FlagWriter<Tile> tested";
inline constexpr std::string_view logic = "= map_flags(";
inline constexpr std::string_view flag_scan = "= scan_flags<";
inline constexpr std::string_view skims_flags = "const Marks<Tile> stage";
inline constexpr std::string_view condenses = "= stage_at<";
inline constexpr std::string_view skims_neighbours = "skimmed_beside</*after*/";
inline constexpr std::string_view finishes = "// Finish the results";
inline constexpr std::string_view copies_picks = "picker.copy(from";
inline constexpr std::string_view computes_picks = "picker.for_each<";
inline constexpr std::string_view sifts = "= write_sifted<";
inline constexpr std::string_view whole_rows = "/*whole rows*/ true";
inline constexpr std::string_view looks_back = "take_ticket(arguments";
}  // namespace way

using Ways = std::initializer_list<std::string_view>;

template <class Result>
bool takes(const Result& result, std::string_view wanted) {
  return sw::source(result, sw::sm(90)).find(wanted) != std::string::npos;
}

template <class Result>
auto run_by(Ways ways, const Result& result) {
  for (const std::string_view wanted : ways) EXPECT_TRUE(takes(result, wanted)) << "no kernel has " << wanted;
  return run(result);
}

/// Sizes around a group, a word of flags, a thread's share, a warp's, a tile and three nodes of tiles.
template <class Tile>
std::vector<std::size_t> sizes_for(Tile /*tile*/) {
  constexpr std::size_t own = Tile::items;
  constexpr std::size_t size = Tile::threads * own;
  return around({4, 16, 32, own + 2, 32 * own, size, size <= 4096 ? 97 * size : 3 * size});
}

/// `f(i)` for each i below `count` for which `keep(i)` holds.
template <class F, class Keep>
auto tabulated(std::size_t count, F f, Keep keep) {
  std::vector<decltype(f(count))> results;
  for (std::size_t i = 0; i < count; ++i)
    if (keep(i)) results.push_back(f(i));
  return results;
}

template <class F>
auto tabulated(std::size_t count, F f) {
  return tabulated(count, f, [](std::size_t /*i*/) { return true; });
}

}  // namespace test
