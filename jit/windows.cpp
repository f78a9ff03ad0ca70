#include "jit/windows.hpp"

#include <algorithm>
#include <bit>

#include "jit/gpu.hpp"
#include "sweep/memory_limit.hpp"

namespace sweep::jit {
namespace {

constexpr std::int64_t most_slot_bytes = std::int64_t{32} << 20;
constexpr std::int64_t window_alignment = 256;

class WindowPlanner {
 public:
  WindowPlanner(const Job& job, Device device)
      : job_(job),
        plan_(*job.plan),
        limit_(std::min(memory_limit().value_or(INT64_MAX), static_cast<std::int64_t>(gpu_of(device).memory_bytes))),
        budget_(std::min(most_slot_bytes, limit_ / (4L * slots))) {}

  Windows run() && {
    choose_buffers();
    for (const Pass& pass : plan_.passes) {
      result_.passes.push_back({windows_of(pass)});
      size_chunks(pass, result_.passes.back());
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::int64_t capacity_of(int buffer) const { return job_.numbers[plan_.buffers[buffer].capacity]; }

  void choose_buffers() {
    double room_bytes = 0;
    for (const Room& room : plan_.rooms)
      room_bytes += static_cast<double>(job_.numbers[room.capacity]) * room.item_bytes;
    const bool rooms_fit = 2 * room_bytes <= static_cast<double>(limit_);
    for (const Buffer& buffer : plan_.buffers)
      result_.is_windowed.push_back(
          (buffer.region == none ? !rooms_fit : job_.regions[buffer.region].device.is_host()) &&
          buffer.addressing.is_packed() &&
          job_.numbers[buffer.capacity] > budget_ / (2L * slots * buffer.element->size));
    const auto keep_whole = [&](int buffer) { result_.is_windowed[buffer] = false; };
    for (const Pass& pass : plan_.passes) {
      if (!pass.chunked) plan_.for_each_buffer(pass, keep_whole);
      for (const int table : pass.tables) keep_whole(plan_.tables[table].buffer);
      for (const Step& step : pass.steps)
        if (step.kind == Step::Kind::marks || (step.kind == Step::Kind::load && !step.addressing.is_packed()))
          keep_whole(step.buffer);
      for (int index = 0; const Store& store : pass.stores)
        if (index++ >= most_windowed_stores ? store.buffer != none : !writes_in_order(pass, store))
          keep_whole(store.buffer);
    }
  }

  [[nodiscard]] bool writes_in_order(const Pass& pass, const Store& store) const {
    if (store.kind != Store::Kind::ends) return store.kind != Store::Kind::scatter;
    return store.edge != none && pass.steps[store.edge].line != none &&
           plan_.lines[pass.steps[store.edge].line].is_row();
  }

  [[nodiscard]] Window window_on(Window::Kind kind, int user, int buffer) const {
    return {.kind = kind,
            .user = user,
            .buffer = buffer,
            .item_bytes = plan_.buffers[buffer].element->size,
            .limit = capacity_of(buffer)};
  }

  [[nodiscard]] Window load_window(const Pass& pass, int index) const {
    const Step& step = pass.steps[index];
    Window window = window_on(step.domain == uniform ? Window::Kind::one_item : Window::Kind::load, index, step.buffer);
    window.start = step.first == none ? 0 : job_.numbers[step.first];
    window.limit -= window.start;
    if (std::ranges::count(pass.steps, index, &Step::beside) > 0) window.reach = {-1, 1};
    if (step.shift == none) return window;
    // An item past the end is replaced by the last, which may be any if only the device knows the length.
    const std::int64_t shift = job_.numbers[step.shift];
    window.reach = {step.count.on_device ? std::min<std::int64_t>(shift, 0) : shift, shift};
    if (!step.count.on_device) window.limit = std::min(window.limit, job_.numbers[step.count.index]);
    return window;
  }

  [[nodiscard]] Window store_window(const Pass& pass, int index) const {
    const Store& store = pass.stores[index];
    if (store.kind == Store::Kind::items)
      return window_on(store.domain == root_domain ? Window::Kind::items : Window::Kind::kept, index, store.buffer);
    Window window = window_on(Window::Kind::ends, index, store.buffer);
    window.period = job_.numbers[plan_.lines[pass.steps[store.edge].line].period];
    if (pass.steps[store.edge].end == End::first) window.reach = {window.period - 1, window.period - 1};
    return window;
  }

  [[nodiscard]] std::vector<Window> windows_of(const Pass& pass) const {
    std::vector<Window> windows;
    for (int index = 0; index < std::ssize(pass.steps); ++index)
      if (const Step& step = pass.steps[index];
          step.kind == Step::Kind::load && step.beside == none && result_.is_windowed[step.buffer])
        windows.push_back(load_window(pass, index));
    for (int index = 0; index < std::ssize(pass.stores); ++index)
      if (const int buffer = pass.stores[index].buffer; buffer != none && result_.is_windowed[buffer])
        windows.push_back(store_window(pass, index));
    return windows;
  }

  void size_chunks(const Pass& pass, ChunkedPass& chunked) {
    const std::int64_t length = job_.numbers[pass.bound];
    std::int64_t item_bytes = 0;
    for (const Window& window : chunked.windows) item_bytes += window.item_bytes;
    const auto fitting = static_cast<std::int64_t>(
        std::bit_floor(static_cast<std::uint64_t>(budget_ / std::max<std::int64_t>(item_bytes, 1))));
    chunked.chunk_items = std::max<std::int64_t>(
        item_bytes == 0 ? length : std::min(std::max(fitting, pass.kernel.tile.size()), length), 1);

    std::int64_t bytes = 0;
    for (Window& window : chunked.windows) {
      const std::int64_t items = chunked.chunk_items + window.reach.end - window.reach.first + vector_bytes;
      window.offset = bytes;
      bytes += (items * window.item_bytes / window_alignment + 1) * window_alignment;
    }
    result_.slot_bytes = std::max(result_.slot_bytes, bytes);
  }

  const Job& job_;
  const Plan& plan_;
  std::int64_t limit_;
  std::int64_t budget_;  // of one slot
  Windows result_;
};

}  // namespace

Range Window::over(Range chunk) const {
  if (kind == Kind::one_item) return {0, 1};
  const Range moved{(chunk.first + reach.first) / period, (chunk.end + reach.end) / period};
  if (kind != Kind::load) return {std::min(moved.first, limit), std::min(moved.end, limit)};
  // It starts at a multiple of 16 items, and so keeps the alignment that the plan counts on.
  const std::int64_t first = std::clamp<std::int64_t>(moved.first, 0, limit - 1);
  return {first / vector_bytes * vector_bytes, std::clamp(moved.end, first + 1, limit)};
}

Windows plan_windows(const Job& job, Device device) { return WindowPlanner(job, device).run(); }

}  // namespace sweep::jit
