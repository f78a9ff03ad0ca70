// csv_index [--delimiter C] FILE: finds where each field and record of a CSV file ends, in one pass, and counts them.
//
// A quote is special only at the start of a field, so 5" pipe is plain text, and the parity of the quotes cannot tell
// what is quoted. A state machine can: each byte maps states to states, and composing such maps is associative.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <iostream>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <sweep/sweep.hpp>
#include <utility>
#include <vector>

#include "files.hpp"

namespace sw = sweep;
using examples::counted;

namespace {

enum State : std::uint8_t { record_start, field_start, unquoted, quoted, after_quote, state_count };

/// The next state for each state, in four bits each.
using Transition = std::uint32_t;

constexpr Transition transition(const std::array<State, state_count>& next) {
  Transition packed = 0;
  for (unsigned state = 0; state < state_count; ++state) packed |= Transition{next[state]} << 4 * state;
  return packed;
}

constexpr Transition on_nothing = transition({record_start, field_start, unquoted, quoted, after_quote});
constexpr Transition on_quote = transition({quoted, quoted, unquoted, after_quote, quoted});
constexpr Transition on_delimiter = transition({field_start, field_start, field_start, quoted, field_start});
constexpr Transition on_line_break = transition({record_start, record_start, record_start, quoted, record_start});
constexpr Transition on_text = transition({unquoted, unquoted, unquoted, quoted, unquoted});

auto follow(const auto& moves, const auto& state) { return moves >> 4U * state & 15U; }

constexpr auto compose = [](auto earlier, auto later) {
  auto both = follow(later, follow(earlier, 0U));
  for (unsigned state = 1; state < state_count; ++state) both |= follow(later, follow(earlier, state)) << 4 * state;
  return both;
};

struct Index {
  std::vector<std::int64_t> field_ends;    // the offset of the delimiter or line break after each field
  std::vector<std::int64_t> record_ends;   // the number of fields up to the end of each record
  std::optional<std::int64_t> open_quote;  // the offset of a quote that is never closed
};

/// The text ends with a line break. A blank line is no record, which also takes care of the LF of a CRLF.
Index index_of(std::string_view text, char delimiter) {
  const auto byte = sw::from(text);
  const auto offset = sw::iota(text.size());
  const auto is_quote = byte == '"';
  const auto is_delimiter = byte == delimiter;
  const auto is_line_break = byte == '\n' || byte == '\r';

  const auto moves = sw::where(is_quote, on_quote,
                               sw::where(is_delimiter, on_delimiter, sw::where(is_line_break, on_line_break, on_text)));
  const auto state = sw::exclusive_scan(moves, sw::monoid(compose, on_nothing)) |
                     sw::map([](auto so_far) { return follow(so_far, unsigned{record_start}); });
  const auto in = [&](unsigned wanted) { return state == wanted; };

  const auto ends_record = is_line_break && !in(quoted) && !in(record_start);
  const auto ends_field = ends_record || (is_delimiter && !in(quoted));
  const auto opens_quote = is_quote && (in(record_start) || in(field_start));
  const auto latest_opening = sw::scan(sw::where(opens_quote, offset, 0), sw::maximum);

  auto [field_ends, record_ends, open_quote] =
      sw::to_vector(sw::zip(sw::filter(offset, ends_field), sw::scan(ends_field, sw::plus) | sw::filter(ends_record),
                            sw::last(sw::where(in(quoted), latest_opening, -1))))
          .sync();
  return {std::move(field_ends), std::move(record_ends),
          open_quote[0] < 0 ? std::nullopt : std::optional(open_quote[0])};
}

/// How many records have each number of fields.
std::map<std::int64_t, std::int64_t> records_by_width(const Index& index) {
  std::map<std::int64_t, std::int64_t> records;
  std::int64_t start = 0;
  for (const std::int64_t end : index.record_ends) ++records[end - std::exchange(start, end)];
  return records;
}

std::string name_of(char delimiter) { return delimiter == '\t' ? "tab" : std::string{'\'', delimiter, '\''}; }

/// The delimiter that splits the most records, and at least half, into equal numbers of fields; else a comma.
char guess_delimiter(std::string_view text) {
  constexpr std::size_t sample_bytes = 1 << 16;
  const std::string sample = std::string(text.substr(0, sample_bytes)) + '\n';
  std::string best = ",";
  std::int64_t best_records = 0;
  for (const char candidate : {',', ';', '\t', '|'}) {
    const Index index = index_of(sample, candidate);
    std::int64_t alike = 0;
    for (const auto& [width, records] : records_by_width(index))
      if (width > 1) alike = std::max(alike, records);
    if (alike == 0 || alike < best_records || (candidate != ',' && 2 * alike < std::ssize(index.record_ends))) continue;
    if (alike > std::exchange(best_records, alike)) best.clear();
    best += candidate;
  }
  if (best.size() > 1)
    std::cerr << "csv_index: both " << name_of(best[0]) << " and " << name_of(best[1])
              << " could be the delimiter; taking the first, unless you pass --delimiter\n";
  return best[0];
}

/// Shows on stderr, if that is a terminal, how far this thread's pipelines are. It leaves the line blank.
class ProgressBar {
 public:
  ProgressBar() {
    if (isatty(STDERR_FILENO)) scope_.emplace([this](sw::Progress progress) { return draw(progress), true; });
  }
  ~ProgressBar() {
    if (percent_ >= 0) std::cerr << "\r\033[K";
  }

 private:
  void draw(sw::Progress progress) {
    if (percent_ < 0 && progress.done == progress.total) return;  // too short a wait for a bar
    const std::int64_t percent = 100 * progress.done / progress.total;
    if (std::exchange(percent_, percent) == percent) return;
    constexpr std::int64_t width = 40;
    std::string bar(percent * width / 100, '#');
    bar.resize(width, ' ');
    std::cerr << "\r[" + bar + "] " + std::to_string(percent) + '%';
  }

  std::int64_t percent_ = -1;  // none drawn yet
  std::optional<sw::ProgressScope> scope_;
};

void report(const std::string& path, std::optional<char> delimiter) {
  const examples::InputFile file(path);
  std::string_view text = file.text();
  if (text.starts_with("sep=") && text.find_first_of("\r\n") == 5) {  // Excel's way to name the delimiter
    delimiter = delimiter.value_or(text[4]);
    text.remove_prefix(5);
  }
  if (!delimiter) delimiter = guess_delimiter(text);

  const Index index = [&] {
    ProgressBar bar;
    return index_of(text, *delimiter);
  }();
  if (index.open_quote)
    throw std::runtime_error("the quote that opens a field on line " +
                             std::to_string(examples::line_of(file.bytes(), &text[*index.open_quote])) +
                             " is never closed");

  std::cout << counted(index.record_ends.size(), "record") << ", " << counted(index.field_ends.size(), "field");
  if (const auto widths = records_by_width(index); !widths.empty()) {
    std::cout << " (" << widths.begin()->first;
    if (widths.size() > 1) std::cout << " to " << widths.rbegin()->first;
    std::cout << " in each, split at " << name_of(*delimiter) << ')';
  }
  std::cout << '\n';
}

struct Arguments {
  std::string path;
  std::optional<char> delimiter;
};

std::optional<Arguments> parse(const std::vector<std::string>& words) {
  if (words.size() == 1 && !words[0].starts_with("--")) return Arguments{words[0], std::nullopt};
  if (words.size() != 3 || (words[0] != "--delimiter" && words[1] != "--delimiter")) return std::nullopt;
  const bool option_first = words[0] == "--delimiter";
  const std::string& name = words[option_first ? 1 : 2];
  const std::string& path = words[option_first ? 2 : 0];
  if (name == "tab" || name == "\\t") return Arguments{path, '\t'};
  if (name.size() == 1 && name.find_first_of("\"\r\n") == std::string::npos) return Arguments{path, name[0]};
  return std::nullopt;
}

}  // namespace

int main(int argc, char** argv) {
  const std::optional<Arguments> arguments = parse({argv + 1, argv + argc});
  if (!arguments) {
    std::cerr << "usage: csv_index [--delimiter CHARACTER|tab] FILE\n";
    return 2;
  }
  try {
    report(arguments->path, arguments->delimiter);
  } catch (const std::exception& error) {
    std::cerr << "csv_index: " << arguments->path << ": " << error.what() << '\n';
    return 1;
  }
}
