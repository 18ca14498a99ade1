#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "varbench/integrands/formula/extended.hpp"

namespace varbench::formula {

/// The most distinct operations in one compiled formula, once its sums and products are written out.
inline constexpr int max_graph_nodes = 500'000;

/// A node's place in its graph. Operands always come before the nodes that use them.
using NodeId = int;
using NodeIds = std::array<NodeId, max_arity>;

/// A column that a compiled formula reads.
struct Input {
  bool from_state = false;
  int column = 0;

  bool operator==(const Input&) const = default;
};

/// An operation, an input or, if it is neither, a constant.
struct Node {
  const Operation* operation = nullptr;
  NodeIds operands = {};
  std::optional<Input> input = {};
  /// A constant's mantissa and exponent.
  std::uint64_t constant_bits = 0;
  double constant_exponent = 0;

  std::span<const NodeId> arguments() const {
    return std::span(operands).first(operation != nullptr ? operation->arity : 0);
  }

  bool operator==(const Node&) const = default;
};

/// Expressions as they are built: constants are folded, equal subexpressions are one node, and common
/// patterns become one operation.
class Graph {
 public:
  NodeId constant(double value) { return constant(Extended{value}); }
  NodeId constant(Extended value);
  NodeId input(Input input) { return intern({.input = input}); }
  NodeId apply(const Operation& operation, NodeIds operands);

  /// A constant keeps its value though that is beyond a double, as gamma(200) is; `constant_value` rounds it.
  std::optional<Extended> extended_value(NodeId id) const;
  std::optional<double> constant_value(NodeId id) const;
  /// How often the outputs need each node; 0 for what rewriting has left behind.
  std::vector<int> count_uses(std::span<const NodeId> outputs) const;
  const Node& operator[](NodeId id) const { return nodes_[id]; }
  int size() const { return static_cast<int>(nodes_.size()); }

  /// Counts a token that is read into this graph, so that nested sums cannot take for ever.
  void count_token();

 private:
  /// factor * node
  struct Scaled {
    double factor;
    NodeId node;
  };
  /// factor * (x - centre), for an input x.
  struct Offset {
    double factor;
    NodeId x;
    double centre;
  };
  struct NodeHash {
    std::size_t operator()(const Node& node) const;
  };

  NodeId intern(const Node& node);
  std::optional<NodeId> rewrite(const Node& node);
  std::optional<NodeId> rewrite_power(NodeId base, double exponent);
  std::optional<NodeId> rewrite_square(const Node& node);
  /// a + factor * square, if `square` is a weighted square with nothing added to it.
  std::optional<NodeId> join_square(NodeId a, double factor, NodeId square);
  std::optional<NodeId> add_square(NodeId a, NodeId x, double centre, double weight);
  std::optional<Scaled> as_scaled(const Node& node) const;
  std::optional<Offset> as_offset(NodeId id) const;

  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, NodeHash> ids_;
  int tokens_ = 0;
};

}  // namespace varbench::formula
