#include "report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace bench {
namespace {

constexpr std::size_t slowest_shown = 5;

std::string_view title_of(Group group) {
  switch (group) {
    case Group::single_call: return "single calls";
    case Group::pipeline: return "pipelines and awkward shapes";
    case Group::small_input: return "small inputs";
    case Group::host: return "the host device";
    default: return "other workloads";
  }
}

/// (2.5, "{:.2f}x") gives "2.50x". A figure that rests on a time that was not measured gives `absent`.
std::string shown(double figure, fmt::format_string<double&> format, std::string_view absent = "-") {
  return figure > 0 && std::isfinite(figure) ? fmt::format(format, figure) : std::string(absent);
}

std::string cell(double microseconds) { return shown(microseconds, "{:.2f}", ""); }

double speed_up_of(const Row& row) { return row.times.peer / row.times.sweep; }

struct Figure {
  double value;
  std::string_view name;
};

using FigureOf = std::function<std::optional<double>(const Row&)>;

/// The figures of the measured rows that have one, largest first.
std::vector<Figure> ranked(std::span<const Row> rows, const FigureOf& figure_of) {
  std::vector<Figure> figures;
  for (const Row& row : rows)
    if (const auto value = row.is_measured() ? figure_of(row) : std::nullopt)
      figures.push_back({*value, row.workload.name});
  std::ranges::sort(figures, std::greater(), &Figure::value);
  return figures;
}

double geometric_mean(std::span<const Figure> figures) {
  double logs = 0;
  for (const Figure& figure : figures) logs += std::log(figure.value);
  return std::exp(logs / static_cast<double>(figures.size()));
}

std::span<const Row> rows_in(std::span<const Row> rows, Group group) {
  return std::ranges::equal_range(rows, group, {}, [](const Row& row) { return row.workload.group; });
}

}  // namespace

double Report::floor_of(const Row& row) const {
  return copy_.times.peer * row.workload.least_bytes / copy_.workload.least_bytes;
}

std::string Report::figures_of(const Row& row) const {
  if (row.failure) return "  FAILED: " + *row.failure;
  const auto time = [](double microseconds) { return shown(microseconds, "{:.1f}"); };
  return fmt::format("{:>10}{:>11}{:>11}{:>8}{:>10}{}", time(floor_of(row)), time(row.times.peer),
                     time(row.times.sweep), shown(100 * floor_of(row) / row.times.sweep, "{:.0f}%"),
                     shown(speed_up_of(row), "{:.2f}x"), shown(row.times.prepared, "{:>13.1f}", ""));
}

void Report::print_table(std::FILE* out) const {
  std::size_t width = 0;
  for (const Row& row : rows_) width = std::max({width, row.workload.name.size(), title_of(row.workload.group).size()});
  std::optional<Group> group;
  for (const Row& row : rows_) {
    if (!row.is_measured() && !row.failure) continue;
    if (std::exchange(group, row.workload.group) != row.workload.group)
      fmt::print(out, "\n{:<{}}{:>10}{:>11}{:>11}{:>8}{:>10}{:>13}\n", title_of(row.workload.group), width, "floor us",
                 "peer us", "sweep us", "share", "speed-up", "prepared us");
    fmt::print(out, "{:<{}}{}\n", row.workload.name, width, figures_of(row));
  }
}

void Report::print_summary(std::FILE* out) const {
  const auto sum_up = [&](Group group, bool by_share) {
    const std::span<const Row> rows = rows_in(rows_, group);
    const auto speed_ups = ranked(rows, speed_up_of);
    if (speed_ups.empty()) return;
    const auto shares = ranked(rows, [&](const Row& row) { return floor_of(row) / row.times.sweep; });
    const std::string mean = by_share ? fmt::format("share {:.1f}%", 100 * geometric_mean(shares))
                                      : fmt::format("speed-up {:.2f}x", geometric_mean(speed_ups));
    fmt::print(out, "{}, {} of {} rows: geometric mean {}, least speed-up {:.2f}x ({})\n", title_of(group),
               speed_ups.size(), rows.size(), mean, speed_ups.back().value, speed_ups.back().name);
  };
  sum_up(Group::single_call, true);
  sum_up(Group::pipeline, false);
  sum_up(Group::host, false);

  const auto scratch = ranked(rows_, [](const Row& row) {
    const std::optional<double> bytes = row.overheads.scratch_bytes;
    return bytes ? std::optional(*bytes / row.workload.least_bytes) : std::nullopt;
  });
  if (!scratch.empty())
    fmt::print(out, "largest scratch of {} one-pass rows of 2^24 items or more: {:.3f}% of the bytes moved ({})\n",
               scratch.size(), 100 * scratch.front().value, scratch.front().name);

  const auto waits = ranked(rows_, [](const Row& row) { return row.overheads.first_call_seconds; });
  std::vector<std::string> slowest;
  for (const Figure& wait : std::span(waits).first(std::min(waits.size(), slowest_shown)))
    slowest.push_back(fmt::format("{} {:.0f} ms", wait.name, 1e3 * wait.value));
  if (slowest.empty()) return;
  fmt::print(out, "slowest of {} first calls that compiled, with NVRTC loaded: {}\n", waits.size(),
             fmt::join(slowest, ", "));
  if (const auto plain = std::ranges::find(waits, "sum_i32", &Figure::name); plain != waits.end())
    fmt::print(out, "that of {}: {:.0f} ms\n", plain->name, 1e3 * plain->value);
}

void Report::print(std::FILE* out) const {
  if (copy_.is_measured())
    fmt::print(out, "{}; a device copy of 1 GiB takes {:.1f} us\n", sweep::Device::cuda(0).description(),
               copy_.times.peer);
  print_table(out);
  fmt::print(out, "\n");
  print_summary(out);
}

void Report::write_times(std::FILE* out) const {
  const auto line = [&](const Row& row, double microseconds) {
    if (row.is_measured()) fmt::print(out, "{}\t{}\n", row.workload.name, cell(microseconds));
  };
  line(copy_, copy_.times.peer);
  for (const Row& row : rows_)
    if (is_scored(row.workload.group)) line(row, row.times.sweep);
}

void Report::write_table(std::FILE* out) const {
  fmt::print(out, "name\tfloor\tpeer\tsweep\tprepared\tgroup\n");
  const auto line = [&](const Row& row) {
    if (row.is_measured())
      fmt::print(out, "{}\t{}\t{}\t{}\t{}\t{}\n", row.workload.name, cell(floor_of(row)), cell(row.times.peer),
                 cell(row.times.sweep), cell(row.times.prepared), title_of(row.workload.group));
  };
  line(copy_);
  std::ranges::for_each(rows_, line);
}

}  // namespace bench
