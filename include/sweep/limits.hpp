// What a GPU allows, as plain data.
#pragma once

#include <compare>
#include <cstdint>

#include "sweep/extents.hpp"

namespace sweep {

/// A compute capability: `sm(90)` is 9.0.
struct Architecture {
  int number;

  constexpr auto operator<=>(const Architecture&) const = default;
};

constexpr Architecture sm(int number) { return {number}; }

inline constexpr Architecture oldest_architecture = sm(75);

/// The defaults are what every CUDA device allows.
struct DeviceLimits {
  Architecture architecture = oldest_architecture;
  int multiprocessors = 0;
  Extents grid{0x7fffffff, 65535, 65535};
  Extents block{1024, 1024, 64};
  int threads_per_block = 1024;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 16;
  int registers_per_multiprocessor = 65536;
  std::int64_t shared_bytes_portable = std::int64_t{48} * 1024;  // for a block, without opting in
  std::int64_t shared_bytes_opt_in = 0;                          // for a block
  std::int64_t shared_bytes_per_multiprocessor = 0;
  bool cooperative_launch = true;
  int cluster_blocks = 0;  // the most in one cluster; 0 without clusters

  /// The most blocks that a multiprocessor's threads and shared memory hold at once.
  [[nodiscard]] constexpr std::int64_t resident_blocks(std::int64_t threads, std::int64_t shared_bytes) const {
    const std::int64_t with_drivers = shared_bytes + shared_bytes_per_multiprocessor - shared_bytes_opt_in;
    const std::int64_t by_shared =
        with_drivers > 0 ? shared_bytes_per_multiprocessor / with_drivers : blocks_per_multiprocessor;
    const std::int64_t by_threads = threads_per_multiprocessor / ((threads + 31) / 32 * 32);
    const std::int64_t fewer = by_shared < by_threads ? by_shared : by_threads;
    return fewer < blocks_per_multiprocessor ? fewer : blocks_per_multiprocessor;
  }
};

/// The limits of a typical GPU of an architecture, for programs that do not have one.
constexpr DeviceLimits limits_of(Architecture architecture) {
  const auto preset = [&](int multiprocessors, int threads, std::int64_t block_kib, std::int64_t multiprocessor_kib) {
    return DeviceLimits{.architecture = architecture,
                        .multiprocessors = multiprocessors,
                        .threads_per_multiprocessor = threads,
                        .blocks_per_multiprocessor = threads == 2048          ? 32
                                                     : architecture >= sm(89) ? 24
                                                                              : 16,
                        .shared_bytes_opt_in = block_kib * 1024,
                        .shared_bytes_per_multiprocessor = multiprocessor_kib * 1024,
                        .cluster_blocks = architecture < sm(90) ? 0
                                          : threads == 2048     ? 16
                                                                : 8};
  };
  switch (architecture.number) {
    case 75: return preset(40, 1024, 64, 64);
    case 80: return preset(108, 2048, 163, 164);
    case 87: return preset(16, 1536, 163, 164);
    case 90: return preset(132, 2048, 227, 228);
    case 100:
    case 103: return preset(148, 2048, 227, 228);
    case 101:
    case 110: return preset(20, 1536, 227, 228);
    default: return preset(80, 1536, 99, 100);
  }
}

/// No GPU gives a block more shared memory than this one.
inline constexpr DeviceLimits roomiest_device = limits_of(sm(90));

}  // namespace sweep
