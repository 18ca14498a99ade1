#pragma once

#include <array>

namespace varbench {

/// The 15 Gauss-Kronrod nodes, and a node just inside each end. Without those two, a jump beyond the
/// outermost node would leave no trace in the error.
inline constexpr int rule_size = 17;

/// The rule's nodes on (0, 1), in increasing order.
const std::array<double, rule_size>& rule_nodes();

/// A function's mean over a cell.
struct CellMean {
  double value = 0;
  double absolute = 0;
  /// The part of the error that is due to each axis.
  std::array<double, 2> errors{};

  double error() const { return errors[0] + errors[1]; }
};

/// Applies the rule to values on the grid of nodes in 0, 1 or 2 dimensions, axis 0 running fastest.
CellMean cell_mean(int dimension, const double* values);

}  // namespace varbench
