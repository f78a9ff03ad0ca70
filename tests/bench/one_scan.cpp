// A user's file with one pipeline. compile_time.py times its compilation against one_scan.cu's.
#include <sweep/sweep.hpp>

void running_sum(const sweep::View<const int>& in, const sweep::View<int>& out) {
  sweep::into(out, sweep::scan<int>(in, sweep::plus)).sync();
}
