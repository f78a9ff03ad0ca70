#include "sweep/detail/layout.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace sweep::detail {

const Layout* intern(const Layout& layout) {
  static std::mutex mutex;
  static auto& known = *new std::deque<Layout>;  // never destroyed: static objects may run pipelines at exit
  const std::lock_guard lock(mutex);
  const auto found = std::ranges::find(known, layout);
  return found != known.end() ? &*found : &known.emplace_back(layout);
}

}  // namespace sweep::detail
