#pragma once

#include <type_traits>
#include <utility>

namespace sweep {

/// A stage that has no data yet. `x | stage` applies it, and `stage | stage` is a stage.
template <class F>
class Stage {
 public:
  constexpr explicit Stage(F f) : f_(std::move(f)) {}

  template <class X>
  auto operator()(const X& x) const {
    return f_(x);
  }

 private:
  F f_;
};

template <class X, class F>
auto operator|(const X& x, const Stage<F>& stage) {
  return stage(x);
}

template <class F, class G>
auto operator|(const Stage<F>& first, const Stage<G>& second) {
  return Stage([first, second](const auto& x) { return second(first(x)); });
}

}  // namespace sweep
