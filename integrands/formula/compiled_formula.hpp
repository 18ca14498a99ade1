#pragma once

#include <span>
#include <vector>

#include "varbench/core/block.hpp"
#include "varbench/integrands/domain.hpp"
#include "varbench/integrands/formula/graph.hpp"
#include "varbench/integrands/formula/vector_code.hpp"

namespace varbench::formula {

/// The most intermediate values that a compiled formula may hold at once.
inline constexpr int max_slots = 50'000;

/// A graph's nodes as a list of steps, which run over blocks of points.
class CompiledFormula {
 public:
  /// Computes `value`, and one further column for each of `more`.
  CompiledFormula(const Graph& graph, NodeId value, std::span<const NodeId> more = {});

  /// Many threads may call this at once. Only a thread's first call allocates. Outputs must not be inputs.
  /// Where `value` is not finite, the point is computed again with Extended numbers, in case of an overflow.
  /// That is slow, so it is left out for points outside `domain`, if one is given.
  void run(int count, ConstColumns state, ConstColumns point, double* value, const Columns& more = {},
           std::span<const Bounds> domain = {}) const;

  /// The time for one point, where an addition takes 1.
  double cost() const;

 private:
  Address leaf_address(const Graph& graph, NodeId id);
  void run_extended(int i, ConstColumns state, ConstColumns point, double* value, Columns more) const;

  std::vector<Step> steps_;
  std::vector<Extended> constants_;
  VectorCode code_;
  int slot_count_ = 0;
  int more_count_ = 0;
};

}  // namespace varbench::formula
