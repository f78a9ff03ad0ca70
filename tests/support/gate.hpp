#pragma once

#include <atomic>
#include <chrono>
#include <thread>

#include "jit/stream_state.hpp"
#include "support/devices.hpp"

namespace test {

/// Polls for up to ten seconds.
template <class Condition>
bool eventually(const Condition& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  for (; !condition(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
    if (std::chrono::steady_clock::now() > deadline) return false;
  return true;
}

/// Holds a stream up until it is opened. If a call blocks on that stream meanwhile, the gate gives way after ten
/// seconds, and fails the test. Loading a kernel may wait for the GPU, so run each pipeline once beforehand.
class Gate {
 public:
  explicit Gate(const sw::Stream& stream) : state_(std::make_shared<State>()) {
    if (stream.device().is_host()) {
      stream.state().host_queue().post([state = state_] { hold(*state); });
      return;
    }
    // A kernel, since a blocked host function would hold up those of every stream.
    constexpr auto spin = sw::kernel<"spin">(
        sw::block<1>, sw::params<const int*>,
        sw::cuda_source("__global__ void spin(const volatile int* open) { while (*open == 0) __nanosleep(1000); }"));
    flag_ = sw::jit::allocate_pinned(stream.device(), sizeof(int));
    auto* flag = reinterpret_cast<int*>(flag_.get());
    *flag = 0;
    sw::launch(spin, sw::grid(1), flag).async_on(stream);
    keeper_ = std::jthread([state = state_, flag, stream] {
      hold(*state);
      std::atomic_ref<int>(*flag).store(1);
      stream.state().wait_until_idle();
    });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() {
    EXPECT_FALSE(state_->gave_way) << "something blocked on the stream";
    state_->opened = true;
  }

 private:
  struct State {
    std::atomic<bool> opened = false;
    std::atomic<bool> gave_way = false;
  };

  static void hold(State& state) {
    state.gave_way = !eventually([&] { return state.opened.load(); });
  }

  std::shared_ptr<State> state_;
  std::shared_ptr<std::byte> flag_;
  std::jthread keeper_;
};

}  // namespace test
