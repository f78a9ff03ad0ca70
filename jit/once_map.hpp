#pragma once

#include <map>
#include <mutex>
#include <optional>

namespace sweep::jit {

/// Makes each key's value once, however many threads ask. Different keys are made side by side, and a failure is tried
/// again by the next to ask. Values keep their addresses.
template <class Key, class Value>
class OnceMap {
 public:
  template <class Make>
  const Value& get(const Key& key, const Make& make) {
    Entry& entry = find(key);
    const std::lock_guard lock(entry.mutex);
    if (!entry.value) entry.value.emplace(make());
    return *entry.value;
  }

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<Value> value;
  };

  Entry& find(const Key& key) {
    const std::lock_guard lock(mutex_);
    return entries_[key];
  }

  std::mutex mutex_;
  std::map<Key, Entry> entries_;
};

}  // namespace sweep::jit
