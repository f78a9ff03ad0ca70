// Copies between a GPU and ordinary host memory, in a stream's order.
#pragma once

#include "jit/submission.hpp"

namespace sweep::jit {

struct Transfer {
  std::byte* to;
  const std::byte* from;
  std::int64_t items;
  std::int64_t item_bytes;
  bool to_host = false;
  bool from_host = false;

  /// Nothing reaches the host if this holds a fault, and no more items than its length `slot`, if there is one.
  std::shared_ptr<detail::Status> report{};
  int slot = -1;
};

/// The driver blocks on memory that is not pinned. Unless the caller waits anyway, the bytes therefore go through
/// pinned memory, piece by piece, and host functions in the stream move each piece.
void enqueue_transfer(Submission& submission, const Transfer& transfer);

}  // namespace sweep::jit
