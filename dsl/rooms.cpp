#include "dsl/rooms.hpp"

#include <algorithm>

namespace sweep::dsl {

using namespace detail;

void share_rooms(Plan& plan) {
  const int passes = static_cast<int>(plan.passes.size());
  std::vector<int> last_use(plan.buffers.size());
  for (int pass = 0; pass < passes; ++pass)
    plan.for_each_buffer(plan.passes[pass], [&](int buffer) { last_use[buffer] = pass; });

  std::vector<int> taken_until;  // by room
  for (int pass = 0; pass < passes; ++pass)
    plan.for_each_buffer(plan.passes[pass], [&](int index) {
      Buffer& buffer = plan.buffers[index];
      if (buffer.region != none || buffer.room != none) return;
      // Of the free rooms, the one that has to grow least, and then the smallest.
      const auto cost = [&](int room) {
        return std::pair(std::max(buffer.element->size - plan.rooms[room].item_bytes, 0), plan.rooms[room].item_bytes);
      };
      for (int room = 0; room < std::ssize(plan.rooms); ++room)
        if (taken_until[room] < pass && plan.rooms[room].capacity == buffer.capacity &&
            (buffer.room == none || cost(room) < cost(buffer.room)))
          buffer.room = room;
      if (buffer.room == none) {
        buffer.room = static_cast<int>(plan.rooms.size());
        plan.rooms.push_back({buffer.capacity, 0});
        taken_until.push_back(0);
      }
      plan.rooms[buffer.room].item_bytes = std::max(plan.rooms[buffer.room].item_bytes, buffer.element->size);
      taken_until[buffer.room] = last_use[index];
    });
}

}  // namespace sweep::dsl
