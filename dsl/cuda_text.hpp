// The pieces of CUDA C++ that any generated kernel is written with.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <concepts>
#include <map>
#include <set>
#include <string>

#include "sweep/detail/layout.hpp"
#include "sweep/detail/module.hpp"

namespace sweep::dsl {

using namespace detail;

/// Lines of code, indented by their braces.
class Lines {
 public:
  template <class... Values>
  void add(fmt::format_string<Values...> pattern, Values&&... values) {
    add_line(fmt::format(pattern, std::forward<Values>(values)...));
  }

  void indent() { ++depth_; }
  void blank() { text_ += '\n'; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(std::string_view line);

  std::string text_;
  int depth_ = 0;
};

std::string_view type_name(ScalarType type);

std::string literal(ScalarType type, std::uint64_t bits);

inline constexpr int warp_threads = 32;

/// At least 1.
constexpr int power_of_two_up_to(std::int64_t n) {
  return static_cast<int>(std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(n, 1, 1 << 30))));
}

template <std::integral N>
constexpr N round_up(N n, int step) {
  return (n + step - 1) / step * step;
}

/// What a kernel declares before its code: its structs, and the struct of its arguments.
class Declarations {
 public:
  /// A scalar's name, or that of a struct with the host's layout.
  std::string type(const Layout* layout);

  /// Adds a field unless that name has one, and gives the expression that reads it.
  std::string argument(std::string_view type, const std::string& name, KernelArgument argument);

  std::string scratch() { return argument("u64*", "scratch", {KernelArgument::Kind::scratch}); }
  std::string report() { return argument("Status*", "report", {KernelArgument::Kind::report}); }
  std::string numbered(std::string_view type, std::string_view role, KernelArgument field);
  std::string number(int index, std::string_view role);
  std::string parameter(ScalarType type, std::uint64_t place);

  /// Completes a module: the library, and then these declarations and `code` in a namespace of their own.
  void finish(Module& module, std::string_view space, std::string_view comment, const std::string& code) const;

  struct Table {
    const Layout* element = nullptr;
    std::string items;
    std::string length;  // if it depends on the data
  };
  std::map<int, Table> tables;  // by their number in the Code

 private:
  std::map<const Layout*, std::string> struct_names_;
  Lines structs_;
  std::vector<std::string> field_declarations_;
  std::set<std::string> fields_;
  std::map<std::pair<KernelArgument::Kind, int>, std::string> numbered_;
  std::vector<KernelArgument> arguments_;
  int argument_bytes_ = 0;
};

}  // namespace sweep::dsl
