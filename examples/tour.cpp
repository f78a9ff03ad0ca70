// A few pipelines, each on items that can be checked by eye, and then timed on many.
#include <chrono>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <string>
#include <string_view>
#include <sweep/sweep.hpp>
#include <vector>

namespace sw = sweep;

namespace {

constexpr std::int64_t many = 1 << 22;

/// How far a running total is below its peak so far. Both scans share one kernel.
auto drawdown(const sw::Expression<float>& returns) {
  auto level = returns | sw::scan(sw::plus);
  return sw::scan(level, sw::maximum) - level;
}

/// The map `x -> a * x + b`.
template <class T>
struct Affine {
  T a, b;
};

/// An exponential moving average, as a scan that composes maps. `sw::recurrence(0.5, 0.5 * x)` is the short way.
auto moving_average(const sw::Expression<float>& x) {
  auto compose = sw::monoid([](auto l, auto r) { return Affine{l.a * r.a, l.b * r.a + r.b}; }, Affine{1.F, 0.F});
  return sw::make<Affine<float>>(0.5, 0.5 * x) | sw::scan(compose) | sw::map([](auto map) { return map.b; });
}

/// The places of the commas that are outside quotes.
auto unquoted_commas(const sw::Expression<char>& text) {
  auto quoted = sw::scan(text == '"', sw::bit_xor);
  return sw::iota(text.size()) | sw::filter(text == ',' && !quoted);
}

template <class T>
void print(std::string_view label, const std::vector<T>& items) {
  std::cout << "  " << std::left << std::setw(8) << label;
  for (const T& item : items) std::cout << item << (std::same_as<T, char> ? "" : " ");
  std::cout << '\n';
}

double milliseconds_of(const auto& operation) {
  const auto start = std::chrono::steady_clock::now();
  operation.sync();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

template <class T>
void show(std::string_view title, const auto& pipeline, const std::vector<T>& items) {
  std::cout << '\n' << title << '\n';
  print("input", items);
  print("result", sw::to_vector(pipeline(sw::from(items))).sync());

  std::vector<T> repeated;
  while (std::ssize(repeated) < many) repeated.push_back(items[repeated.size() % items.size()]);
  const sw::Array<T> input = sw::to_array(sw::from(repeated)).sync();
  const auto result = pipeline(input);
  const auto output = sw::allocate<typename decltype(result)::value_type>(many);
  const double first = milliseconds_of(sw::into(output, result));  // on a GPU, this one may compile a kernel
  const double second = milliseconds_of(sw::into(output, result));
  std::cout << "  time    " << many << " items in " << second << " ms (the first call: " << first << " ms)\n";
}

}  // namespace

int main() try {
  const std::string device = sw::default_device().description();
  std::cout << "device: " << device << '\n' << std::setprecision(4);

  const std::vector<float> returns{1, 2, -1, -3, 2, 4, -2, -3};
  const std::string line = R"(a,"b,c",d,"e,""f""",g)";
  show("Drawdown", drawdown, returns);
  show("Moving average", moving_average, std::vector<float>{8, 8, 8, 0, 0, 0});
  show("Unquoted commas", unquoted_commas, std::vector(line.begin(), line.end()));

  const auto inspected = drawdown(sw::from(returns));
  std::cout << "\nThe plan of the drawdown: " << sw::explain(inspected);
  std::cout << "NVRTC compiles it for sm_90 to " << sw::compile(inspected, sw::sm(90)).size() << " bytes\n";
} catch (const std::exception& error) {
  std::cerr << "tour: " << error.what() << '\n';
  return 1;
}
