// Draws pipelines from a seed, and reports each one's share of copy speed, worst first.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <numeric>
#include <optional>
#include <span>
#include <stdexcept>
#include <sweep/device.hpp>

#include "report.hpp"

namespace survey {
namespace {

constexpr std::string_view usage = R"(usage: sweep_survey [option...]
  --seed N        a case depends on the seed and its number alone; 1 by default
  --count N       cases 0 to N - 1; 150 by default
  --only 3,17,40  these cases
  --no-check      do not compare a small version of each case with the host's result
  --source N      print the plan and the CUDA text of case N for sm_90; it needs no GPU
  --host          run every case on the host
  --most-items N  shrink every case to at most N items

A line reads [shape] inputs | scan<accumulator> | inputs that join there | ... -> interface outputs.
  :step3 every third item   :pad5 five items after each row   :swap0 axis 0 and the last are transposed
  :broadcast1 along axis 1  +4B past a 16-byte boundary       by_key~100 the segments' mean length
)";

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <std::integral T>
T number_in(std::string_view text, T least = 0) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < least)
    throw UsageError(
        fmt::format("\"{}\" is not a whole number from {} to {}", text, least, std::numeric_limits<T>::max()));
  return number;
}

std::vector<int> numbers_in(std::string_view list) {
  std::vector<int> numbers;
  for (std::size_t first = 0; first <= list.size();) {
    const std::size_t end = std::min(list.find(',', first), list.size());
    numbers.push_back(number_in<int>(list.substr(first, end - first)));
    first = end + 1;
  }
  return numbers;
}

struct Options {
  explicit Options(std::span<char*> arguments) {
    int count = 150;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string_view flag = arguments[i];
      const auto value = [&] {
        if (++i == arguments.size()) throw UsageError(fmt::format("{} needs a value", flag));
        return std::string_view(arguments[i]);
      };
      if (flag == "--seed") seed = number_in<std::uint32_t>(value());
      else if (flag == "--count") count = number_in<int>(value(), 1);
      else if (flag == "--only") numbers = numbers_in(value());
      else if (flag == "--source") source = number_in<int>(value());
      else if (flag == "--most-items") most_items = number_in<std::int64_t>(value(), 1);
      else if (flag == "--no-check") check = false;
      else if (flag == "--host") on_host = true;
      else if (flag == "--help") help = true;
      else throw UsageError(fmt::format("there is no option {}", flag));
    }
    if (!numbers.empty()) return;
    numbers.resize(count);
    std::iota(numbers.begin(), numbers.end(), 0);
  }

  [[nodiscard]] Case case_of(int number) const {
    Case drawn = shrunk(draw(seed, number), most_items);
    drawn.on_host |= on_host;
    return drawn;
  }

  std::uint32_t seed = 1;
  std::vector<int> numbers;
  std::optional<int> source;
  std::int64_t most_items = std::numeric_limits<std::int64_t>::max();
  bool check = true;
  bool on_host = false;
  bool help = false;
};

int run(const Options& options) {
  if (options.help) return fmt::print("{}", usage), 0;
  if (options.source) return fmt::print("{}", source_of(options.case_of(*options.source))), 0;

  std::vector<Case> cases(options.numbers.size());
  std::ranges::transform(options.numbers, cases.begin(), [&](int number) { return options.case_of(number); });
  fmt::print("seed {}\n", options.seed);
  if (!options.on_host && sweep::default_device().is_host()) {
    std::erase_if(cases, [](const Case& drawn) { return !drawn.on_host; });
    fmt::print("there is no GPU, so only the host's cases run: {} of {}\n", cases.size(), options.numbers.size());
  }
  const std::vector<Measurement> results = measure(cases, options.check);
  print_report(results);
  return std::ranges::all_of(results, &std::string::empty, &Measurement::failure) ? 0 : 1;
}

}  // namespace
}  // namespace survey

int main(int argc, char** argv) try {  // NOLINT(bugprone-exception-escape)
  return survey::run(survey::Options(std::span(argv, argc).subspan(1)));
} catch (const survey::UsageError& error) {
  fmt::print(stderr, "sweep_survey: {}\n{}", error.what(), survey::usage);
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "sweep_survey: {}\n", error.what());
  return 1;
}
