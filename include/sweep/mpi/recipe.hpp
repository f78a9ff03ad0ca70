// A sharded expression without its types. It builds nodes only while it runs, so that the error of one rank's shapes
// can reach all the others.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "sweep/mpi/host_items.hpp"

namespace sweep::detail::shards {

struct Recipe;
using RecipePtr = std::shared_ptr<const Recipe>;

/// The node that this rank has built from each recipe so far. A null recipe has a null node.
class Built {
 public:
  NodePtr operator[](const RecipePtr& recipe) const { return recipe ? nodes_.at(recipe.get()) : nullptr; }
  void add(const Recipe& recipe, NodePtr node) { nodes_.emplace(&recipe, std::move(node)); }

 private:
  std::unordered_map<const Recipe*, NodePtr> nodes_;
};

/// What each rank offered for one recipe.
struct Received {
  std::vector<Message> messages;
  std::size_t own = 0;

  /// The messages of the ranks that lie towards one end from this one, in rank order.
  [[nodiscard]] std::span<const Message> towards(End end) const {
    return end == End::first ? std::span(messages).first(own) : std::span(messages).subspan(own + 1);
  }
};

/// Where a shard's items come from.
struct Origin {
  MPI_Comm communicator;
  std::optional<Device> device;
};

struct Recipe {
  std::vector<RecipePtr> operands;
  bool is_split = false;                                  // otherwise it is whole on each rank
  std::function<std::vector<Field>(const Built&)> offer;  // empty unless it needs an exchange
  std::function<NodePtr(const Built&, const Received&)> build;
  std::optional<Origin> origin;
  int rounds = 0;  // that must be over before `build`
  int depth = 0;
};

inline RecipePtr sealed_recipe(Recipe recipe) {
  std::erase(recipe.operands, nullptr);
  for (const RecipePtr& operand : recipe.operands) {
    recipe.rounds = std::max(recipe.rounds, operand->rounds);
    recipe.depth = std::max(recipe.depth, operand->depth + 1);
  }
  require_shallow(recipe.depth);
  if (recipe.offer) ++recipe.rounds;
  return std::make_shared<const Recipe>(std::move(recipe));
}

inline bool any_is_split(std::span<const RecipePtr> recipes) {
  return std::ranges::any_of(recipes, [](const RecipePtr& recipe) { return recipe && recipe->is_split; });
}

/// A recipe that needs nothing from other ranks.
template <std::invocable<const Built&> Build>
RecipePtr local_recipe(std::vector<RecipePtr> operands, bool is_split, Build build) {
  Recipe recipe;
  recipe.operands = std::move(operands);
  recipe.is_split = is_split;
  recipe.build = [build = std::move(build)](const Built& built, const Received& /*received*/) { return build(built); };
  return sealed_recipe(std::move(recipe));
}

/// A recipe that sends its `offer` to all ranks, and builds from all of theirs.
inline RecipePtr exchange_recipe(std::vector<RecipePtr> operands, bool is_split, decltype(Recipe::offer) offer,
                                 decltype(Recipe::build) build) {
  return sealed_recipe({std::move(operands), is_split, std::move(offer), std::move(build), std::nullopt});
}

inline RecipePtr whole_recipe(NodePtr node) {
  return local_recipe({}, false, [node = std::move(node)](const Built& /*built*/) { return node; });
}

/// Throws unless operands can meet item by item. A shard of one row must not broadcast, as it would in one process.
inline void require_same_split(std::span<const RecipePtr> operands, const Built& built) {
  const auto first = std::ranges::find_if(operands, &Recipe::is_split);
  if (first == operands.end()) return;
  const NodePtr model = built[*first];
  for (const RecipePtr& operand : operands) {
    const NodePtr node = built[operand];
    if (!operand->is_split) {
      if (node->shape.rank() > 0 && (node->data_dependent || node->shape.extent(0) != 1))
        throw ShapeError("an operand of shape " + node->shape.to_string() +
                         " is no shard, so it needs an extent of 1 along axis 0; wrap it in mpi::shard");
    } else if (node->data_dependent != model->data_dependent) {
      throw ShapeError("operands are split differently: only one of them is filtered");
    } else if (!node->data_dependent && node->shape.extent(0) != model->shape.extent(0)) {
      throw ShapeError("operands are split differently: their shards have shapes " + model->shape.to_string() +
                       " and " + node->shape.to_string());
    }
  }
}

}  // namespace sweep::detail::shards
