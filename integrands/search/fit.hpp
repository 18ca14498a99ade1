#pragma once

#include <functional>
#include <span>

#include "varbench/core/key.hpp"
#include "varbench/integrands/integrand.hpp"
#include "varbench/integrands/search/weighted_points.hpp"

// Descents are slow, and noisy on many axes. So a product of densities is fitted to what they found, by the
// cross-entropy method with truncated weights (Koblents and Miguez, 2015), and samples it far faster.

namespace varbench {

/// Fills in the values of a block whose `x` is set.
using PointEvaluator = std::function<void(WeightedPoints&)>;

struct Fit {
  Technique technique;
  /// Evenly spaced quantiles of each axis; none for an axis that was not fitted.
  std::vector<std::vector<double>> knots;
};

PointCloud draw_points(const Technique& technique, int blocks, const Domain& domain,
                       const PointEvaluator& evaluate, Key key);

/// Kish's effective sample size.
double effective_size(const PointCloud& cloud);

/// Fits `axes` to the target that `evaluate` gives, starting from `cloud` and points of the whole domain.
Fit fit_product(PointCloud cloud, const Domain& domain, std::span<const int> axes,
                const PointEvaluator& evaluate, Key key);

}  // namespace varbench
