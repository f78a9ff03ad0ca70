// One run of some recipes: a round for each level of exchanges, and a last one for the result.
#pragma once

#include <unordered_set>

#include "sweep/mpi/device.hpp"
#include "sweep/mpi/recipe.hpp"

namespace sweep::detail::shards {

class Run {
 public:
  explicit Run(std::span<const RecipePtr> wanted) : recipes_(in_order(wanted)), ranks_(communicator_of(recipes_)) {
    for (const RecipePtr& recipe : recipes_) {
      last_round_ = std::max(last_round_, recipe->rounds);
      signature_ = (signature_ * 31 + recipe->rounds) * 31 + static_cast<std::uint32_t>(recipe->operands.size());
    }
  }

  /// Calls `finish` once all nodes are built, with this rank's device as the default. Gives each rank's answer.
  Received complete(const std::function<Message(const Built&)>& finish) {
    const int place = ranks_.own_on_node();
    for (int round = 0;; ++round) {
      std::vector<Message> messages = ranks_.round(signature_, [&] {
        build_after(round);
        const DeviceScope scope(device(place));
        Message message = round == last_round_ ? finish(built_) : offers_in(round);
        if (round == 0) message.push_back(row_shapes());
        return message;
      });
      if (round == 0) take_row_shapes(messages);
      if (round == last_round_) return {std::move(messages), static_cast<std::size_t>(ranks_.own())};
      messages_ = std::move(messages);
    }
  }

 private:
  // Each recipe once, after its operands.
  static std::vector<RecipePtr> in_order(std::span<const RecipePtr> wanted) {
    std::vector<RecipePtr> order;
    std::unordered_set<RecipePtr> seen;
    const auto visit = [&](const auto& self, std::span<const RecipePtr> recipes) -> void {
      for (const RecipePtr& recipe : recipes) {
        if (!seen.insert(recipe).second) continue;
        self(self, recipe->operands);
        order.push_back(recipe);
      }
    };
    visit(visit, wanted);
    return order;
  }

  static MPI_Comm communicator_of(std::span<const RecipePtr> recipes) {
    std::optional<MPI_Comm> found;
    for (const RecipePtr& recipe : recipes) {
      const std::optional<Origin>& origin = recipe->origin;
      if (!origin) continue;
      if (found && *found != origin->communicator) throw Error("the shards of one result must share a communicator");
      found = origin->communicator;
    }
    return found.value_or(MPI_COMM_SELF);
  }

  [[nodiscard]] Device device(int place_on_node) const {
    std::vector<Output> inputs;
    for (const RecipePtr& recipe : recipes_) {
      const std::optional<Origin>& origin = recipe->origin;
      if (origin && origin->device) return *origin->device;
      if (origin) inputs.push_back({built_[recipe], {}});
    }
    const std::optional<Device> home = device_of(inputs);
    return home ? *home : device_at(place_on_node);
  }

  // A message has a field for each exchange of its round, in the order of the recipes.
  void build_after(int round) {
    std::size_t field = 0;
    for (const RecipePtr& recipe : recipes_) {
      if (recipe->rounds != round) continue;
      Received received{{}, static_cast<std::size_t>(ranks_.own())};
      if (recipe->offer) {
        for (const Message& message : messages_) received.messages.push_back(unpacked(message.at(field)));
        ++field;
      }
      built_.add(*recipe, recipe->build(built_, received));
    }
  }

  [[nodiscard]] Message offers_in(int round) const {
    std::vector<Field> fields;
    std::vector<std::size_t> ends;
    for (const RecipePtr& recipe : recipes_) {
      if (!recipe->offer || recipe->rounds != round + 1) continue;
      for (Field& field : recipe->offer(built_)) fields.push_back(std::move(field));
      ends.push_back(fields.size());
    }
    Fetch(fields).sync();

    Message message;
    for (std::size_t next = 0; const std::size_t end : ends) {
      Message offer;
      while (next < end) offer.push_back(std::move(fields[next++].bytes));
      message.push_back(packed(offer));
    }
    return message;
  }

  // Each input's extents after the first.
  [[nodiscard]] Bytes row_shapes() const {
    Message shapes;
    for (const RecipePtr& recipe : recipes_) {
      if (!recipe->origin) continue;
      const Shape& shape = built_[recipe]->shape;
      const auto trailing = std::as_bytes(std::span(shape.extents()).first(shape.rank()).subspan(1));
      if (!trailing.empty()) shapes.emplace_back(trailing.begin(), trailing.end());
    }
    return packed(shapes);
  }

  static std::string row_shapes_text(const Bytes& shapes) {
    std::string text;
    for (const Bytes& shape : unpacked(shapes)) {
      std::vector<std::int64_t> extents(shape.size() / sizeof(std::int64_t));
      std::memcpy(extents.data(), shape.data(), shape.size());
      text += (text.empty() ? "" : ", ") + Shape(extents).to_string();
    }
    return text.empty() ? "()" : text;
  }

  static void take_row_shapes(std::vector<Message>& messages) {
    const Bytes first = messages[0].back();
    for (std::size_t rank = 0; rank < messages.size(); ++rank) {
      if (messages[rank].back() != first)
        throw ShapeError("shards must agree in every extent but the first: rank 0 has rows of " +
                         row_shapes_text(first) + ", and rank " + std::to_string(rank) + " of " +
                         row_shapes_text(messages[rank].back()));
      messages[rank].pop_back();
    }
  }

  std::vector<RecipePtr> recipes_;
  Ranks ranks_;
  int last_round_ = 0;
  std::uint32_t signature_ = 1;
  Built built_;
  std::vector<Message> messages_;  // of the round before
};

}  // namespace sweep::detail::shards
