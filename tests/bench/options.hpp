// The flags that the benchmark has besides Google Benchmark's.
#pragma once

#include <cstdio>
#include <memory>

namespace bench {

using File = std::shared_ptr<std::FILE>;

struct Options {
  bool headline = false;
  File times;  // null unless asked for
  File table;

  /// Where the report for people goes: standard output, unless a file has taken that.
  [[nodiscard]] std::FILE* report() const { return times.get() == stdout || table.get() == stdout ? stderr : stdout; }
};

/// Hands Google Benchmark its flags. Opens the files at once, so that a bad path does not cost a run.
Options parse_options(int argc, char** argv);

}  // namespace bench
