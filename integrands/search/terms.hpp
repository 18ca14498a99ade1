#pragma once

#include <vector>

#include "varbench/integrands/formula/graph.hpp"

namespace varbench::formula {

/// Beyond this many terms of a sum, or its root in a product of sums, the longer operand stays one term.
inline constexpr std::size_t most_terms = 64;

/// Multiplies f and its parts out into a few terms each. A term is searched by itself, so no other can dwarf
/// it, and its logarithm still slopes towards a peak from where the term has underflowed.
class Terms {
 public:
  using Logarithms = std::vector<NodeId>;

  Terms(Graph& graph, NodeId f);

  /// log |term| for each term of a part of f. The constant 0 has none.
  const Logarithms& logs_of(NodeId id) const { return terms_[id]; }
  /// Whether a part of f is more than a polynomial or the like, which is not worth taking apart.
  bool may_peak(NodeId id) const { return squarings_[id] >= squarings_of_a_peak; }

 private:
  /// A whole power is compiled to squarings, and from the 16th on it makes a lobe, as in cos(x)^500.
  static constexpr int squarings_of_a_peak = 4;

  Logarithms expanded(NodeId id);
  Logarithms sum(Logarithms left, NodeId a, Logarithms right, NodeId b);
  Logarithms product(NodeId a, NodeId b);
  NodeId log_size(NodeId id);
  NodeId single(NodeId id) { return terms_[id].size() == 1 ? terms_[id].front() : log_size(id); }

  Graph& graph_;
  /// The most times that anything in a node has been squared. An exponential or the like counts as a peak.
  std::vector<int> squarings_;
  std::vector<Logarithms> terms_;
};

}  // namespace varbench::formula
