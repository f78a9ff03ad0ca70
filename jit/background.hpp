#pragma once

#include <functional>

namespace sweep::jit {

/// Runs a task on a thread of sweep's. There are as many threads as tasks, so a task may block.
void run_in_background(std::function<void()> task);

}  // namespace sweep::jit
