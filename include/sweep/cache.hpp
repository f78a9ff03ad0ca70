#pragma once

#include <cstdint>

namespace sweep {

/// How the kernels that this process has asked for were found.
struct CacheStats {
  std::int64_t compilations = 0;  // by NVRTC
  std::int64_t hits = 0;          // in memory or on disk
  std::int64_t disk_hits = 0;
};

CacheStats cache_stats();

}  // namespace sweep
