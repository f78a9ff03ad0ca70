#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "jit/spin_lock.hpp"

namespace sweep::jit {

/// Makes each key's value once, however many threads ask. Different keys are made side by side, and a failure is tried
/// again by the next to ask. Values keep their addresses.
template <class Key, class Value>
class OnceMap {
 public:
  template <class Make>
  const Value& get(const Key& key, const Make& make) {
    Entry& entry = find(key);
    if (const Value* made = entry.made.load(std::memory_order_acquire)) return *made;
    const std::lock_guard lock(entry.mutex);
    if (!entry.value) entry.made = &entry.value.emplace(make());
    return *entry.value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Value> value;
    std::atomic<const Value*> made = nullptr;
  };

  Entry& find(const Key& key) {
    const std::lock_guard lock(mutex_);
    return entries_[key];
  }

  SpinLock mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace sweep::jit
