#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <mutex>

#include "sweep/detail/module.hpp"

namespace sweep::dsl {

/// The T for a key, from `make()` unless it has been made lately. Making one again is cheap, and compiles nothing.
template <class T, class Make>
std::shared_ptr<const T> cached(const detail::Digest& key, const Make& make) {
  constexpr std::size_t capacity = 1024;
  static std::mutex mutex;
  // Never destroyed: static objects may run pipelines at exit.
  static auto& known = *new boost::unordered_flat_map<detail::Digest, std::shared_ptr<const T>>;

  std::unique_lock lock(mutex);
  if (const auto found = known.find(key); found != known.end()) return found->second;
  lock.unlock();
  auto made = std::make_shared<const T>(make());
  lock.lock();
  if (known.size() >= capacity) known.clear();
  known.emplace(key, made);
  return made;
}

}  // namespace sweep::dsl
