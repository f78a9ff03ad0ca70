#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace sweep::jit {

/// A mutex for sections of a few instructions that every launch passes through. Unlocking it is a plain store, and a
/// thread that finds it taken sleeps only if the holder seems to have lost its core.
class SpinLock {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]]
      lock_slowly();
  }

  [[nodiscard]] bool try_lock() { return !taken_.exchange(true, std::memory_order_acquire); }
  void unlock() { taken_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void lock_slowly() {
    constexpr int most_spins = 4096;
    constexpr std::chrono::microseconds nap(20);
    for (int spins = 0; taken_.load(std::memory_order_relaxed) || !try_lock();) {
      if (spins < most_spins) ++spins;
      else std::this_thread::sleep_for(nap);
    }
  }

  std::atomic<bool> taken_ = false;
};

}  // namespace sweep::jit
