// What a GPU allows, as plain data.
#pragma once

#include <compare>
#include <cstdint>

namespace sweep {

/// A compute capability: `sm(90)` is 9.0.
struct Architecture {
  int number;

  constexpr auto operator<=>(const Architecture&) const = default;
};

constexpr Architecture sm(int number) { return {number}; }

inline constexpr Architecture oldest_architecture = sm(75);

/// The most shared memory that a block gets on any GPU.
inline constexpr std::int64_t largest_shared_bytes = std::int64_t{227} * 1024;

struct DeviceLimits {
  Architecture architecture = oldest_architecture;
  int multiprocessors = 0;
  int threads_per_block = 1024;
  int threads_per_multiprocessor = 0;
  int registers_per_multiprocessor = 65536;
  std::int64_t grid_blocks = 0x7fffffff;
  std::int64_t shared_bytes_portable = std::int64_t{48} * 1024;  // for a block, without opting in
  std::int64_t shared_bytes_opt_in = 0;                          // for a block
  std::int64_t shared_bytes_per_multiprocessor = 0;
};

/// The limits of a typical GPU of an architecture, for programs that do not have one.
constexpr DeviceLimits limits_of(Architecture architecture) {
  const auto preset = [&](int multiprocessors, int threads, std::int64_t block_kib, std::int64_t multiprocessor_kib) {
    return DeviceLimits{.architecture = architecture,
                        .multiprocessors = multiprocessors,
                        .threads_per_multiprocessor = threads,
                        .shared_bytes_opt_in = block_kib * 1024,
                        .shared_bytes_per_multiprocessor = multiprocessor_kib * 1024};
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

}  // namespace sweep
