#pragma once

#include <functional>
#include <string>

#include "varbench/estimators/estimator.hpp"
#include "varbench/estimators/shared/tally.hpp"

namespace varbench {

template <class Method>
std::shared_ptr<const Estimator> make_method(const Options& options, const Integrand& integrand,
                                             const Registries& /*registries*/) {
  return std::make_shared<Method>(options, integrand);
}

/// The option `technique`, for a method that works on the uniforms before the warp.
Option warp_option();
/// The value of `technique`, or "" if it is left out. Throws NotApplicable if the integrand lacks it.
std::string chosen_warp(const Options& options, const Integrand& integrand);

/// Throws NotApplicable if the integrand has several stages.
const Stage& single_stage(const Integrand& integrand);

Option pilot_option(double fraction);
double pilot_fraction(const Options& options);
/// `fraction` of the samples, but at least `least`. Throws NotApplicable unless `least_left` can remain.
Count pilot_size(Count samples, double fraction, Count least, Count least_left);

/// A method's own randomness: independent points, whatever the sampler.
class SidePoints {
 public:
  SidePoints(const Sampler& sampler, int dimension);

  /// With a deterministic sampler every key gives the same points, so that the estimate has no variance.
  PointSet& start(Key key);

 private:
  std::unique_ptr<PointSet> points_;
  bool deterministic_;
};

/// 1 / max |value|, or 0 if all are 0 or subnormal. Scaling by it keeps the values' powers in range.
double inverse_size(int count, const double* values);

/// The dot product. The padding of both columns must be finite, and that of one must be 0.
double dot_columns(int count, const double* a, const double* b);

/// Calls `body(count, u)` for blocks of some thousands of scattered points, the same each time.
void for_scattered_blocks(int dimension, const std::function<void(int, Columns)>& body);

}  // namespace varbench
