#pragma once

#include <charconv>
#include <cstdlib>
#include <memory>
#include <optional>
#include <string_view>

namespace sweep::detail {

/// An environment variable's value; empty if it is not set.
inline std::string_view environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): sweep never sets one
  return value ? value : "";
}

template <class Number = int>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const char* const last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(std::to_address(text.begin()), last, number);
  return error == std::errc() && end == last ? std::optional(number) : std::nullopt;
}

}  // namespace sweep::detail
