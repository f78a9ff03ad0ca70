// What the functions that make nodes share.
#pragma once

#include "sweep/detail/make_node.hpp"

namespace sweep::detail {

Node leaf(Node::Kind kind, const Layout* element, const Shape& shape);

/// A node over operands that are read item by item, each broadcast to their common shape.
Node aligned(Node::Kind kind, const Layout* element, std::vector<NodePtr> operands);

/// Works out what follows from the operands.
NodePtr sealed(Node&& node);

/// One value for each item of `frame`, whose length may depend on the data.
NodePtr constant_like(const NodePtr& frame, const NodePtr& scalar);

/// An edge as a comparison of positions, which can be moved like any map.
NodePtr edge_as_map(const Node& edge);

}  // namespace sweep::detail
