#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "jit/spin_lock.hpp"

namespace sweep::jit {

/// Driver objects that cost more to make or to destroy than to keep.
template <class T>
class FreeList {
 public:
  std::optional<T> take() {
    const std::lock_guard lock(mutex_);
    if (free_.empty()) return std::nullopt;
    const T item = free_.back();
    free_.pop_back();
    return item;
  }

  void give(T item) {
    const std::lock_guard lock(mutex_);
    free_.push_back(item);
  }

 private:
  SpinLock mutex_;
  std::vector<T> free_;
};

}  // namespace sweep::jit
