// One thread settles the GPUs' finished Works. It polls events, since a host function never fires after a kernel
// faults. It leaves a stream to a thread that is settling that stream's backlog, unless someone awaits a callback.
#pragma once

#include "sweep/stream.hpp"

namespace sweep::jit {

/// The stream has a Work in flight, after it had none. The reaper watches it until it has none again.
void reap_soon(const Stream& stream);

/// Someone has begun to wait for a callback.
void hurry_reaper();

/// Waits for what is in flight on every stream, and settles it.
void reap_all();

}  // namespace sweep::jit
