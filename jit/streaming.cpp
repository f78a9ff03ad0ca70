#include "jit/streaming.hpp"

#include <deque>

#include "jit/gpu.hpp"
#include "jit/host_copy.hpp"

namespace sweep::jit {
namespace {

constexpr std::int64_t kept_bytes = sizeof(KeptRange) * most_windowed_stores;

/// A window's items on their way between host memory and a slot's pinned memory.
struct Move {
  std::byte* host;  // the user's item 0
  std::byte* pinned;
  std::int64_t item_bytes;
  Range items;
  KeptRange* kept;  // if the kernel narrows them down
};

/// What a pass's host functions share. The submission holds it until they have run.
struct HostSide {
  struct Chunk {
    const HostSide* side;
    std::int64_t items;
    std::vector<Move> uploads{};
    std::vector<Move> downloads{};
  };

  std::shared_ptr<Status> report;
  int length_slot = none;  // of the pass, if its length depends on the data
  std::shared_ptr<ProgressMeter> meter;
  std::function<void(std::exception_ptr)> fail;
  std::shared_ptr<std::byte> ring;
  std::shared_ptr<std::byte> kept;
  std::deque<Chunk> chunks;

  [[nodiscard]] bool has_stopped() const { return meter && meter->has_stopped(); }

  // The kernels of a stopped run go on, so they get zeros, which are valid items of any type.
  static void copy_in(const Chunk& chunk) {
    for (const Move& move : chunk.uploads)
      copy_on_threads(move.pinned, chunk.side->has_stopped() ? nullptr : move.host + move.items.first * move.item_bytes,
                      (move.items.end - move.items.first) * move.item_bytes);
  }

  static void copy_out(const Chunk& chunk) {
    const HostSide& side = *chunk.side;
    for (const Move& move : chunk.downloads) {
      Range items = move.items;
      if (move.kept) items = {move.kept->first, std::min<std::int64_t>(std::exchange(*move.kept, {}).end, items.end)};
      else if (side.length_slot != none)
        items.end = std::min<std::int64_t>(items.end, side.report->length(side.length_slot));
      if (side.has_stopped() || (side.report && side.report->fault != 0)) continue;
      copy_on_threads(move.host + items.first * move.item_bytes, move.pinned,
                      (items.end - items.first) * move.item_bytes);
    }
  }

  static void tell_progress(const Chunk& chunk) {
    try {
      chunk.side->meter->advance(chunk.items);
    } catch (...) {
      chunk.side->fail(std::current_exception());
    }
  }
};

template <void (*Function)(const HostSide::Chunk&)>
void enqueue_on_host(const Stream& stream, HostSide::Chunk& chunk) {
  hand_over_host_memory();
  driver().launch_host_function(
      stream.native_handle(),
      [](void* argument) {
        hand_over_host_memory();
        Function(*static_cast<const HostSide::Chunk*>(argument));
        hand_over_host_memory();
      },
      &chunk);
}

}  // namespace

class Streamer::PassStreamer {
 public:
  PassStreamer(Streamer& run, int index, const Workspace& workspace, const std::shared_ptr<Status>& report)
      : run_(run),
        submission_(run.submission_),
        pass_(run.job_->plan->passes[index]),
        chunked_(run.windows_.passes[index]),
        workspace_(workspace),
        length_(run.job_->numbers[pass_.bound]),
        launch_(prepare_on_gpu(pass_, *run.job_, submission_.device(), chunked_.chunk_items)) {
    side_->report = report;
    side_->length_slot = pass_.length.on_device ? pass_.length.index : none;
    side_->meter = run.meter_;
    if (run.meter_) side_->fail = submission_.way_to_fail();
    side_->kept = allocate_pinned(submission_.device(), slots * kept_bytes);
    std::fill_n(side_->kept.get(), slots * kept_bytes, std::byte{});
    submission_.retain(side_);
    for (const Window& window : chunked_.windows) is_direct_.push_back(can_go_direct(window));
  }

  void enqueue() {
    if (chunked_.windows.empty()) return launch(submission_.stream(), 0, {0, length_}, {});
    StreamState& main = submission_.stream().state();
    const std::unique_lock turn = main.take_ring_turn();
    if (std::ranges::count(is_direct_, false) > 0) {
      const std::size_t bytes = slots * run_.windows_.slot_bytes;
      side_->ring = submission_.is_capturing() ? allocate_pinned(submission_.device(), bytes) : main.ring(bytes);
    }
    for (const Marker start(main); std::ssize(streams_) < slots;)
      start.hold_back(streams_.emplace_back(main.branch(static_cast<int>(streams_.size()))).state());
    const auto join = [&] {
      for (const Stream& stream : streams_) Marker(stream.state()).hold_back(main);
    };
    try {
      enqueue_chunks();
    } catch (...) {
      join();
      throw;
    }
    join();
  }

 private:
  [[nodiscard]] std::byte* host_address(const Window& window) const {
    return workspace_.address(window.buffer) + window.start * window.item_bytes;
  }

  // Pinned memory needs no staging, unless the host must first learn how many of a window's items count.
  [[nodiscard]] bool can_go_direct(const Window& window) const {
    if (!window.is_read() && (window.kind == Window::Kind::kept || pass_.length.on_device || pass_.needs_no_fault))
      return false;
    return is_pinned(host_address(window), window.limit * window.item_bytes);
  }

  // A caller who waits anyway stays only a ring ahead, tells of progress itself, and so can stop at once.
  void enqueue_chunks() {
    const std::int64_t count = (length_ - 1) / chunked_.chunk_items + 1;
    std::array<std::optional<Marker>, slots> finished;
    const auto await = [&](std::int64_t turn) {
      finished[turn % slots]->wait();
      if (run_.meter_) run_.meter_->advance(side_->chunks[turn].items);
    };
    for (std::int64_t turn = 0; turn < count; ++turn) {
      if (submission_.may_block() && turn >= slots) await(turn - slots);
      const std::int64_t first = (pass_.reverse ? count - 1 - turn : turn) * chunked_.chunk_items;
      enqueue_chunk(turn, {first, std::min(first + chunked_.chunk_items, length_)});
      if (submission_.may_block()) finished[turn % slots].emplace(streams_[turn % slots].state());
    }
    for (std::int64_t turn = std::max<std::int64_t>(count - slots, 0); submission_.may_block() && turn < count; ++turn)
      await(turn);
  }

  void enqueue_chunk(std::int64_t turn, Range items) {
    struct Copy {
      std::byte* on_host;
      std::byte* on_gpu;
      std::int64_t bytes;
    };
    const std::int64_t slot = turn % slots;
    const Stream& stream = streams_[slot];
    HostSide::Chunk& chunk = side_->chunks.emplace_back(HostSide::Chunk{side_.get(), items.end - items.first});
    ChunkArguments arguments{{}, std::vector<std::byte*>(pass_.steps.size() + pass_.stores.size())};
    arguments.chunk.kept = reinterpret_cast<KeptRange*>(side_->kept.get() + slot * kept_bytes);
    std::vector<Copy> uploads;
    std::vector<Copy> downloads;

    for (std::size_t i = 0; i < chunked_.windows.size(); ++i) {
      const Window& window = chunked_.windows[i];
      const std::int64_t offset = slot * run_.windows_.slot_bytes + window.offset;
      std::byte*& address = arguments.addresses[window.user + (window.is_read() ? 0 : pass_.steps.size())];
      if (window.kind == Window::Kind::kept) {
        // Only the kernel knows how many there are, so it writes them to pinned memory itself.
        address = side_->ring.get() + offset;
        arguments.chunk.windowed_stores |= 1ULL << window.user;
        chunk.downloads.push_back(
            {host_address(window), address, window.item_bytes, {0, window.limit}, arguments.chunk.kept + window.user});
        continue;
      }
      const Range part = window.over(items);
      std::byte* pinned =
          is_direct_[i] ? host_address(window) + part.first * window.item_bytes : side_->ring.get() + offset;
      address = run_.slots_.get() + offset - part.first * window.item_bytes;
      if (part.end == part.first) continue;
      (window.is_read() ? uploads : downloads)
          .push_back({pinned, run_.slots_.get() + offset, (part.end - part.first) * window.item_bytes});
      if (!is_direct_[i])
        (window.is_read() ? chunk.uploads : chunk.downloads)
            .push_back({host_address(window), pinned, window.item_bytes, part, nullptr});
    }
    for (std::size_t step = 0; step < pass_.steps.size(); ++step)
      if (pass_.steps[step].beside != none) arguments.addresses[step] = arguments.addresses[pass_.steps[step].beside];

    if (!chunk.uploads.empty()) enqueue_on_host<HostSide::copy_in>(stream, chunk);
    for (const Copy& copy : uploads)
      driver().copy(device_address(copy.on_gpu), device_address(copy.on_host), copy.bytes, stream.native_handle());
    if (computed_) computed_->hold_back(stream.state());
    launch(stream, turn, items, std::move(arguments));
    computed_.emplace(stream.state());
    for (const Copy& copy : downloads)
      driver().copy(device_address(copy.on_host), device_address(copy.on_gpu), copy.bytes, stream.native_handle());
    if (!chunk.downloads.empty()) enqueue_on_host<HostSide::copy_out>(stream, chunk);
    if (run_.meter_ && !submission_.may_block() && !submission_.is_capturing())
      enqueue_on_host<HostSide::tell_progress>(stream, chunk);
  }

  void launch(const Stream& stream, std::int64_t turn, Range items, ChunkArguments arguments) const {
    arguments.chunk.first = items.first;
    arguments.chunk.items = chunked_.chunk_items;
    arguments.chunk.earlier = reinterpret_cast<unsigned*>(run_.carries_.get() + turn % 2 * run_.carry_bytes_);
    arguments.chunk.so_far = reinterpret_cast<unsigned*>(run_.carries_.get() + (turn + 1) % 2 * run_.carry_bytes_);
    launch_chunk(pass_, launch_, workspace_, arguments, stream.native_handle(), run_.scratch_.get());
  }

  Streamer& run_;
  Submission& submission_;
  const Pass& pass_;
  const ChunkedPass& chunked_;
  const Workspace& workspace_;
  std::int64_t length_;
  CheckedLaunch launch_;
  std::shared_ptr<HostSide> side_ = std::make_shared<HostSide>();
  std::vector<bool> is_direct_;  // by window
  std::vector<Stream> streams_;
  std::optional<Marker> computed_;  // the latest chunk
};

Streamer::Streamer(std::shared_ptr<const Job> job, Submission& submission)
    : job_(std::move(job)), submission_(submission), windows_(plan_windows(*job_, submission.device())) {
  std::uint64_t scratch_bytes = 0;
  std::int64_t total = 0;
  for (std::size_t i = 0; i < windows_.passes.size(); ++i) {
    const Pass& pass = job_->plan->passes[i];
    if (!pass.chunked) continue;
    scratch_bytes = std::max(scratch_bytes, footprint_of(pass, *job_, windows_.passes[i].chunk_items).scratch_bytes);
    carry_bytes_ = std::max(carry_bytes_, std::int64_t{4} * pass.kernel.carry_words);
    if (!windows_.passes[i].windows.empty()) total += job_->numbers[pass.bound];
  }
  if (!submission.is_capturing()) meter_ = ProgressMeter::for_run(*job_->plan, total);
  slots_ = submission.allocate(slots * windows_.slot_bytes, 1);
  carries_ = submission.allocate(2 * carry_bytes_, 1);
  scratch_ = submission.allocate(static_cast<std::int64_t>(scratch_bytes), 1);
  if (scratch_) driver().fill(device_address(scratch_.get()), 0, scratch_bytes, submission.stream().native_handle());
}

Streamer::~Streamer() {
  for (Memory* memory : {&slots_, &carries_, &scratch_}) submission_.release(std::move(*memory));
}

void Streamer::enqueue(int pass, const Workspace& workspace, const std::shared_ptr<Status>& report) {
  PassStreamer(*this, pass, workspace, report).enqueue();
}

}  // namespace sweep::jit
