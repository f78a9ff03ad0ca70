#include "options.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cerrno>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>

namespace bench {
namespace {

void print_help() {
  fmt::print(
      "Times sweep and its peers.\n"
      "  --headline                only the single calls, the pipelines and awkward shapes, and the small inputs\n"
      "  --benchmark_filter=REGEX  only the rows that match, and no first calls; ^host needs no GPU\n"
      "  --times=FILE              write the name and microseconds of the copy, each single call and each pipeline\n"
      "  --table=FILE              write every row as tab-separated values, which chart.py draws\n"
      "A FILE of - is standard output, and the report then goes to standard error.\n");
}

File open_for_writing(const std::string& path) {
  if (path == "-") return {stdout, [](std::FILE* /*kept open*/) {}};
  std::FILE* const file = std::fopen(path.c_str(), "w");
  if (!file) throw std::system_error(errno, std::generic_category(), fmt::format("cannot write \"{}\"", path));
  return {file, [](std::FILE* open) { std::fclose(open); }};
}

}  // namespace

Options parse_options(int argc, char** argv) {
  benchmark::Initialize(&argc, argv, print_help);
  Options options;
  for (const std::string argument : std::span(argv, argc).subspan(1)) {
    const auto named_file = [&] { return open_for_writing(argument.substr(argument.find('=') + 1)); };
    if (argument == "--headline") options.headline = true;
    else if (argument.starts_with("--times=")) options.times = named_file();
    else if (argument.starts_with("--table=")) options.table = named_file();
    else throw std::invalid_argument(fmt::format("there is no flag \"{}\"; --help lists them", argument));
  }
  if (options.times && options.times == options.table)
    throw std::invalid_argument("--times and --table cannot both write to standard output");
  return options;
}

}  // namespace bench
