// The kernels of a radix sort.
#include <algorithm>

#include "dsl/emit_pass.hpp"
#include "dsl/tuning.hpp"
#include "sweep/detail/launch_numbers.hpp"

namespace sweep::dsl {

PassKernel emit_digits(const PassTask& task) {
  const Store& store = task.pass.stores.front();
  const int digit = task.graph.vertices[store.vertex].digit;
  const int bits = task.graph.vertices[store.vertex].digit_bits;
  KernelText text(task);
  PassKernel& kernel = text.kernel;
  kernel.schedule = Schedule::digits;
  const std::string items = text.arguments.load_address(store.step);
  const std::string result = text.arguments.store_address(0);

  if (task.pass.kind == Pass::Kind::digit_counts) {
    kernel.tile = {digit_values, tuning().counted_items};
    kernel.shared_bytes = std::int64_t{digit} * digit_values * 4;
    text.begin(1);
    text.lines.add("count_digits<{}, /*bits*/ {}, /*digits*/ {}>({}, length, {});", kernel.tile.items, bits, digit,
                   items, result);
    return std::move(text).finish();
  }

  const int item_bytes = task.pass.steps[store.step].element->size;
  const int place_words = text.arguments.index_type() == "u32" ? 1 : 2;
  constexpr int warps = digit_values / 32;
  kernel.tile = {digit_values, std::max(tuning().sorted_bytes / item_bytes, 1)};
  kernel.shared_bytes =
      kernel.tile.size() * item_bytes + std::int64_t{digit_values} * 4 * (warps + place_words) + 16 * (warps + 1L);
  kernel.carry_words = digit_values * place_words;
  text.begin(item_bytes <= tuning().sorted_bytes ? tuning().resident_sort_tiles : 1);
  const std::string counts = text.arguments.load_address(store.other);
  text.lines.add("order_by_digit<{}, /*bits*/ {}, {}>({}, {}, length, {}, /*digit*/ {}, /*tiles ahead*/ {}, {});",
                 kernel.tile.items, bits, text.arguments.index_type(), items, result, counts, digit,
                 tiles_ahead(task.gpu, tuning().prefetch_bytes, kernel.tile.size() * item_bytes),
                 text.declarations.scratch());
  return std::move(text).finish();
}

}  // namespace sweep::dsl
