// Random input for the examples, and the comparison of a result with a plain loop's.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace examples {

/// The same items on every run.
class Random {
 public:
  /// Integers from `low` to `high`, or floats between them.
  template <class T>
  std::vector<T> uniform(std::int64_t count, double low, double high) {
    std::uniform_real_distribution<double> draw(low, std::integral<T> ? high + 1 : high);
    std::vector<T> items(count);
    for (T& item : items) item = static_cast<T>(std::integral<T> ? std::floor(draw(engine_)) : draw(engine_));
    return items;
  }

  std::vector<bool> flags(std::int64_t count, double chance) {
    std::vector<bool> items(count);
    std::generate(items.begin(), items.end(), [&] { return std::bernoulli_distribution(chance)(engine_); });
    return items;
  }

 private:
  std::mt19937_64 engine_;
};

/// Throws at the first item that differs by more than `tolerance`. NaN agrees with NaN alone.
template <class Ours, class Loops>
void require_same(std::string_view what, const std::vector<Ours>& ours, const std::vector<Loops>& loops,
                  double tolerance = 0) {
  std::ostringstream message;
  message.precision(10);
  if (ours.size() != loops.size()) {
    message << what << " has " << ours.size() << " items, but a loop gives " << loops.size();
    throw std::runtime_error(message.str());
  }
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const auto got = static_cast<double>(ours[i]);
    const auto wanted = static_cast<double>(loops[i]);
    if (std::abs(got - wanted) <= tolerance || (std::isnan(got) && std::isnan(wanted))) continue;
    message << what << '[' << i << "] is " << got << ", but a loop gives " << wanted;
    throw std::runtime_error(message.str());
  }
}

/// Prints the error, and gives the exit status.
inline int failed(std::string_view example, const std::exception& error) {
  std::cerr << example << ": " << error.what() << '\n';
  return 1;
}

}  // namespace examples
