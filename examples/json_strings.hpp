// Which bytes of a JSON text are inside strings. Each byte maps states to states, and a scan composes the maps.
#pragma once

#include <cstdint>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

namespace json {

inline constexpr std::uint8_t outside = 0, inside = 1, escaped = 2;

/// The state to which some bytes lead, from each state.
template <class State>
struct Table {
  State from_outside, from_inside, from_escaped;
};

using Moves = Table<std::uint8_t>;

inline constexpr Moves on_nothing{outside, inside, escaped};
inline constexpr Moves on_quote{inside, outside, inside};
inline constexpr Moves on_backslash{outside, escaped, inside};
inline constexpr Moves on_other{outside, inside, inside};

inline constexpr auto moves_of = [](auto byte) {
  return sw::where(byte == '"', on_quote, sw::where(byte == '\\', on_backslash, on_other));
};

inline constexpr auto compose = [](auto earlier, auto later) {
  const auto then = [&](auto state) {
    return sw::where(state == outside, later.from_outside,
                     sw::where(state == inside, later.from_inside, later.from_escaped));
  };
  return sw::make<Moves>(then(earlier.from_outside), then(earlier.from_inside), then(earlier.from_escaped));
};

}  // namespace json

/// True from each opening quote up to its closing quote, which is left out.
inline auto json_strings(const sw::Expression<char>& text) {
  return text | sw::map(json::moves_of) | sw::scan(sw::monoid(json::compose, json::on_nothing)) |
         sw::map([](auto so_far) { return so_far.from_outside != json::outside; });
}

}  // namespace examples
