#include "jit/background.hpp"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace sweep::jit {
namespace {

class Threads {
 public:
  void run(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    if (tasks_.size() >= idle_) {
      std::thread([this] { serve(); }).detach();
      ++idle_;
    }
    tasks_.push_back(std::move(task));
    arrived_.notify_one();
  }

 private:
  void serve() {
    constexpr std::chrono::seconds patience(10);
    std::unique_lock lock(mutex_);
    while (arrived_.wait_for(lock, patience, [&] { return !tasks_.empty(); })) {
      std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      --idle_;
      lock.unlock();
      std::exchange(task, nullptr)();
      lock.lock();
      ++idle_;
    }
    --idle_;
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::function<void()>> tasks_;
  std::size_t idle_ = 0;
};

}  // namespace

void run_in_background(std::function<void()> task) {
  static Threads& threads = *new Threads;  // never destroyed: its threads may outlive main
  threads.run(std::move(task));
}

}  // namespace sweep::jit
