#pragma once

#include <cstdint>

namespace sweep {

/// Counts since the process began.
struct CacheStats {
  std::int64_t compilations = 0;  // by NVRTC
};

CacheStats cache_stats();

}  // namespace sweep
