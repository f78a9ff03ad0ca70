#include "jit/transfer.hpp"

#include <algorithm>
#include <deque>

#include "jit/gpu.hpp"
#include "jit/host_copy.hpp"
#include "jit/per_thread.hpp"

namespace sweep::jit {
namespace {

constexpr std::int64_t piece_bytes = std::int64_t{8} << 20;

std::int64_t wanted_bytes(const Transfer& transfer) {
  if (!transfer.report) return transfer.items * transfer.item_bytes;
  if (transfer.report->fault != 0) return 0;
  return transfer.item_bytes * (transfer.slot < 0
                                    ? transfer.items
                                    : std::min<std::int64_t>(transfer.items, transfer.report->length(transfer.slot)));
}

struct Piece {
  Transfer transfer;
  std::int64_t offset;
  std::int64_t bytes;
  std::byte* pinned;  // null from the host to the host

  static void move_on_host(void* self) {
    hand_over_host_memory();
    const Piece& piece = *static_cast<const Piece*>(self);
    const Transfer& whole = piece.transfer;
    const std::int64_t count = std::min(piece.bytes, wanted_bytes(whole) - piece.offset);
    if (count > 0)
      copy_on_threads(whole.to_host ? whole.to + piece.offset : piece.pinned,
                      whole.from_host ? whole.from + piece.offset : piece.pinned, count);
    hand_over_host_memory();
  }

  void enqueue(CUstream stream) {
    if (!transfer.from_host)
      driver().copy(device_address(pinned), device_address(transfer.from + offset), bytes, stream);
    hand_over_host_memory();
    driver().launch_host_function(stream, move_on_host, this);
    if (!transfer.to_host) driver().copy(device_address(transfer.to + offset), device_address(pinned), bytes, stream);
  }
};

void enqueue_in_pieces(Submission& submission, const Transfer& transfer) {
  const std::int64_t bytes = transfer.items * transfer.item_bytes;
  const auto pieces = std::make_shared<std::deque<Piece>>();
  submission.retain(pieces);
  const auto enqueue_all = [&](std::byte* pinned) {
    for (std::int64_t offset = 0; offset < bytes; offset += piece_bytes)
      pieces->emplace_back(transfer, offset, std::min(piece_bytes, bytes - offset), pinned)
          .enqueue(submission.stream().native_handle());
  };
  if (!submission.is_capturing()) return submission.stream().state().with_staging(piece_bytes, enqueue_all);
  const std::shared_ptr<std::byte> pinned = allocate_pinned(submission.device(), std::min(piece_bytes, bytes));
  submission.retain(pinned);
  enqueue_all(pinned.get());
}

}  // namespace

void enqueue_transfer(Submission& submission, const Transfer& transfer) {
  if (transfer.items == 0) return;
  if ((transfer.to_host || transfer.from_host) && !submission.may_block())
    return enqueue_in_pieces(submission, transfer);
  // The driver may read host memory at once, while earlier work has yet to write it.
  if (transfer.report || transfer.from_host) submission.stream().state().wait_until_idle();
  if (const std::int64_t bytes = wanted_bytes(transfer); bytes > 0)
    driver().copy(device_address(transfer.to), device_address(transfer.from), bytes,
                  submission.stream().native_handle());
}

}  // namespace sweep::jit

void sweep::detail::download(void* destination, const Region& source, std::size_t bytes) {
  if (bytes == 0) return;
  if (source.device.is_host())
    return jit::copy_on_threads(static_cast<std::byte*>(destination), static_cast<const std::byte*>(source.data),
                                static_cast<std::int64_t>(bytes));
  const jit::OutsideCapture scope(source.device);
  // A stream of its own, so that the copy waits for no other work.
  const Stream& stream = jit::per_thread(source.device.ordinal(), [&] { return jit::internal_stream(source.device); });
  jit::driver().copy(jit::device_address(destination), jit::device_address(source.data), bytes, stream.native_handle());
  stream.state().wait_until_idle();
}
