// How long a pipeline's first result takes, once the driver has started and the data is in place.
#pragma once

#include <cstdio>
#include <optional>
#include <string>

namespace bench {

/// While it lives, the disk cache of this process and its children is a new folder.
class EmptyCache {
 public:
  EmptyCache();
  EmptyCache(const EmptyCache&) = delete;
  EmptyCache& operator=(const EmptyCache&) = delete;
  ~EmptyCache();

 private:
  std::string folder_;
  std::optional<std::string> outer_;
};

/// Prints the time of a plain sum's first call in new processes, with an empty and a warm disk cache.
void print_first_calls(std::FILE* out);

/// What each of those processes does.
void print_one_first_call();

}  // namespace bench
