#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "varbench/core/block.hpp"

namespace varbench {

inline constexpr int max_quadrature_dimension = 2;

/// Writes one column of `out` for each function, at points `u` strictly inside the unit cube.
using CubeIntegrands = std::function<void(int count, ConstColumns u, Columns out)>;

struct QuadratureSettings {
  /// Must be from 0 to `max_quadrature_dimension`.
  int dimension = 1;
  int integrals = 1;
  /// Equal parts of each axis to start from. A peak narrower than a tenth of one can go unseen.
  int divisions = 16;
  /// Those of the second axis, if they differ.
  std::optional<int> second_divisions = {};
  /// The error to aim for, relative to the integral of |f|. Rounding allows about 1e-14.
  double tolerance = 1e-10;
  /// For callers in a hurry, as a curved jump gains only one digit for ten times the work. If above 0, then
  /// after a twentieth of the budget this error will do, and work stops if it is out of reach at that rate.
  double passable = 0;
  /// How many times the budget that rate may call for before work stops. An error often drops late.
  double patience = 10;
  /// For each integral, if not empty: an error that is small enough whatever the tolerance.
  std::vector<double> negligible = {};
  /// Evaluations that refinement may spend, beyond the 17^dimension of each starting cell.
  std::int64_t budget = 1'000'000;
};

struct Integral {
  double value = 0;
  /// An estimate that errs on the high side, converged or not. Infinite if nothing is known.
  double error = 0;
  /// The integral of |f|, roughly.
  double absolute = 0;
};

struct Quadrature {
  std::vector<Integral> integrals;
  /// The first integral over each division of the first axis.
  std::vector<double> by_division;
  /// Whether every error met its aim. If not, the budget or the resolution of a double ran out, or a value
  /// was not finite.
  bool converged = false;
};

/// Integrates several functions at once over the unit cube, halving the cells whose errors are largest.
Quadrature integrate_cube(const CubeIntegrands& integrands, const QuadratureSettings& settings);

}  // namespace varbench
