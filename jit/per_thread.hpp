#pragma once

#include <map>
#include <utility>

namespace sweep::jit {

/// This thread's value for a device, from `make()` the first time. Each call site has values of its own. They end with
/// the thread; a static object's destructor, which runs later still, gets new ones.
template <class Make>
auto& per_thread(int ordinal, const Make& make) {
  using Values = std::map<int, decltype(make())>;
  thread_local Values* values = nullptr;
  struct Owner {
    ~Owner() { delete std::exchange(values, nullptr); }
  };
  thread_local const Owner owner;
  if (!values) values = new Values;
  const auto found = values->find(ordinal);
  return found != values->end() ? found->second : values->emplace(ordinal, make()).first->second;
}

}  // namespace sweep::jit
