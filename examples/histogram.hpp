// Counts bytes. Each block counts in shared memory, and adds its bins to the result once.
#pragma once

#include <array>
#include <cstdint>
#include <sweep/sweep.hpp>

namespace examples {

namespace sw = sweep;

inline constexpr int bin_count = 256;

struct Bins {
  std::array<std::uint32_t, bin_count> counts;
};

/// Sixteen bytes, aligned so that they are one load.
struct alignas(16) Chunk {
  std::array<std::uint32_t, 4> words;
};

/// Adds the bytes of `chunks` and of `tail` to `totals`.
inline constexpr auto histogram = sw::kernel<"histogram">(
    sw::block<bin_count>, sw::shared<Bins>,
    sw::params<sw::View<const Chunk>, sw::View<const std::uint8_t>, sw::View<std::uint32_t>>,
    sw::require([](auto, auto, auto totals) { return totals.size() == bin_count; }),
    [](auto thread, auto chunks, auto tail, auto totals) {
      auto [counts] = thread.shared();
      const auto bin = thread.index();
      counts(bin) = 0;
      thread.sync_block();

      const auto threads = thread.grid_extent() * thread.block_extent();
      sw::loop(thread.global_index(), chunks.size(), threads, [&](auto i) {
        const auto [words] = chunks(i);
        for (const auto& word : words)
          for (int shift = 0; shift < 32; shift += 8) sw::atomic(sw::plus, counts(word >> shift & 0xff), 1);
      });
      sw::loop(thread.global_index(), tail.size(), threads, [&](auto i) { sw::atomic(sw::plus, counts(tail(i)), 1); });
      thread.sync_block();

      sw::atomic(sw::plus, totals(bin), counts(bin));
    });

/// As many blocks as the GPU holds at once.
constexpr auto histogram_grid(const sw::DeviceLimits& limits) {
  return sw::grid(limits.multiprocessors * limits.resident_blocks(bin_count, sizeof(Bins)));
}

/// Borrows the whole chunks of an array, whose start is always aligned for them.
inline sw::View<const Chunk> chunks_of(const sw::Array<std::uint8_t>& bytes) {
  return sw::view(reinterpret_cast<const Chunk*>(bytes.data()), bytes.size() / sizeof(Chunk));
}

/// The bytes after the last whole chunk.
inline sw::View<const std::uint8_t> tail_of(const sw::Array<std::uint8_t>& bytes) {
  const std::int64_t count = bytes.size() % std::int64_t{sizeof(Chunk)};
  return bytes.slice(bytes.size() - count, count);
}

}  // namespace examples
