#pragma once

#include <span>

// Straight lines through the logs of N and of an error.

namespace varbench {

inline constexpr double monte_carlo_rate = -0.5;

struct CurvePoint {
  double x = 0;
  double y = 0;
  /// The 95% margin of y.
  double margin = 0;
  double replicates = 1;
  /// False if the replicates may have missed most of the error, so that no margin bounds it from above.
  bool trusted = true;
};

/// A straight line through `centre`.
struct CurveLine {
  CurvePoint centre;
  double slope = monte_carlo_rate;
  double slope_margin = 0;
  /// The 95% margin of the scatter about the line that the points' own margins do not explain, as in a bent
  /// or ragged curve.
  double roughness = 0;
};

/// Least squares on at least one point, in rising order. Each weighs as much as it has replicates: weights
/// from the margins would favour the lucky sizes.
CurveLine fit_line(std::span<const CurvePoint> points);

}  // namespace varbench
