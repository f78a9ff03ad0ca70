#include "jit/reaper.hpp"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <thread>

#include "jit/stream_state.hpp"

namespace sweep::jit {
namespace {

enum class Reach : std::uint8_t {
  untended,  // the finished Works of streams that no launching thread is settling
  finished,
  all,  // it waits for the rest
};

class Reaper {
 public:
  void add(const Stream& stream) {
    const std::lock_guard lock(mutex_);
    if (std::ranges::find(streams_, stream) != streams_.end()) return;
    streams_.push_back(stream);
    if (!thread_.joinable() && !stopped_) start();
    if (streams_.size() == 1) wake_.notify_one();
  }

  void hurry() {
    const std::lock_guard lock(mutex_);
    hurried_ = true;
    wake_.notify_one();
  }

  /// Returns whether someone waits for a Work that is still in flight.
  bool reap(Reach reach) {
    bool awaited = false;
    for (const Stream& stream : snapshot()) {
      if (reach == Reach::untended && stream.state().was_tended()) continue;
      const std::vector<std::shared_ptr<Work>> works = stream.state().in_flight();
      const auto running = reach == Reach::all ? works.end() : std::ranges::partition_point(works, &Work::has_passed);
      settle_in_order(std::span(works.begin(), running));

      const std::scoped_lock locks(mutex_, ledger());
      awaited |= std::any_of(running, works.end(), [](const auto& work) { return work->is_awaited(); });
      if (stream.state().has_none_in_flight()) std::erase(streams_, stream);
    }
    return awaited;
  }

  static Reaper& instance() {
    static Reaper& reaper = *new Reaper;  // never destroyed: static objects may run pipelines at exit
    return reaper;
  }

 private:
  std::vector<Stream> snapshot() {
    const std::lock_guard lock(mutex_);
    return streams_;
  }

  // It must stop before the driver's own clean-up, which was registered earlier and so runs later.
  void start() {
    thread_ = std::thread([this] { serve(); });
    static_cast<void>(std::atexit([] { instance().stop(); }));
  }

  void stop() {
    std::unique_lock lock(mutex_);
    stopped_ = true;
    wake_.notify_one();
    lock.unlock();
    thread_.join();
  }

  void serve() {
    constexpr std::chrono::microseconds brief(20);
    constexpr std::chrono::microseconds leisurely(1000);
    for (bool awaited = false;;) {
      std::unique_lock lock(mutex_);
      wake_.wait(lock, [&] { return stopped_ || !streams_.empty(); });
      wake_.wait_for(lock, awaited ? brief : leisurely, [&] { return stopped_ || hurried_; });
      if (stopped_) return;
      const bool is_urgent = std::exchange(hurried_, false) || awaited;
      lock.unlock();
      awaited = reap(is_urgent ? Reach::finished : Reach::untended);
    }
  }

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Stream> streams_;
  std::thread thread_;
  bool hurried_ = false;
  bool stopped_ = false;
};

}  // namespace

void reap_soon(const Stream& stream) { Reaper::instance().add(stream); }

void hurry_reaper() { Reaper::instance().hurry(); }

void reap_all() { Reaper::instance().reap(Reach::all); }

}  // namespace sweep::jit
