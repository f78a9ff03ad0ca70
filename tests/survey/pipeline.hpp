// A case as work that can run, with its types erased.
#pragma once

#include <functional>
#include <sweep/stream.hpp>

#include "buffers.hpp"

namespace survey {

namespace sw = sweep;

/// Memory that all cases share, one at a time.
struct Arena {
  sw::Device device;
  std::byte* data;
};

/// What one run left in one output.
struct Written {
  std::int64_t count;
  std::function<std::vector<std::uint8_t>()> fetch;  // the items' bytes, with no gaps
};

struct Work {
  std::function<void()> compile;
  std::function<std::string()> explain;
  std::function<std::string()> source;
  std::function<std::vector<Written>(const sw::Stream&)> run;  // waits
  std::function<void(const sw::Stream&)> start;                // does not, if its interface allows
};

/// The default device must be the arena's, here and while the work is used.
Work pipeline_of(const Case& drawn, const Arena& arena);

/// What writes the case's inputs. They are the same on every device.
std::vector<Work> fills_of(const Case& drawn, const Arena& arena);

/// From the arena's first bytes to the next.
Work copy_of(std::int64_t bytes, const Arena& arena);

/// A GPU that need not be present. Work on an arena of it can be explained, but not run.
sw::Device imagined_gpu();

}  // namespace survey
