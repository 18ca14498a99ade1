#pragma once

#include <optional>
#include <vector>

#include "varbench/suites/results.hpp"
#include "varbench/suites/statistics/curve_fit.hpp"

namespace varbench {

/// The slope of log RMSE against log N over the suite's sizes. Empty unless two have an error above rounding.
std::optional<Interval> convergence_rate(const CellResult& cell);

/// The cell's measurements and probes together, from the smallest size to the largest.
std::vector<const Measurement*> all_sizes(const CellResult& cell);

/// Whether a few replicates hold most of the variance, so that those not drawn may hold far more.
bool rests_on_few_replicates(const Measurement& measurement);

struct SamplesNeeded {
  /// Whole numbers.
  Interval samples;
  bool extrapolated = false;
  /// Whether nothing tells the rate, so that `samples.value` is enough, but far fewer may be.
  bool is_bound = false;
  /// If not, `samples.high` covers only the errors that were seen, and the truth may lie anywhere above it.
  bool bounded = true;
};

/// A cell's RMSE as a function of N, between its sizes and beyond them.
class ErrorCurve {
 public:
  explicit ErrorCurve(const CellResult& cell);

  /// The budget from which on the RMSE stays below this absolute error. Empty where a floor of bias forbids
  /// that, or the error does not fall.
  std::optional<SamplesNeeded> samples_to_reach(double error) const;

 private:
  /// How the curve goes on above its largest size: from `start`, at a slope between `low` and `high`.
  struct Onward {
    CurvePoint start;
    Interval slope;
    /// Whether theory gives the slope and the sizes bear it out, so that the line holds between them too.
    bool is_law = false;
  };

  static Onward onward_from(const CellResult& cell, std::span<const CurvePoint> points);

  // These find the log of N at which the curve meets the log `y` of an error. `side` is 0 for the curve
  // itself, and -1 or 1 for the lower or upper edge of its 95% band.
  double crossing(double y, int side) const;
  double crossing_below(double y, int side) const;
  double crossing_between(std::size_t below, double y, int side) const;
  double crossing_above(double y, int side) const;
  /// The first point from which on all lie at or below `y`; past the last if there is none.
  std::size_t first_below(double y, int side) const;

  std::vector<CurvePoint> points_;
  Onward onward_;
  /// The log of the smallest of the suite's own sizes.
  double first_measured_ = 0;
  /// The log of the smallest size that the estimator can run, if that is known.
  std::optional<double> fewest_;
  double log_rounding_;
  /// A bias that has stopped falling, or 0.
  Interval floor_;
  bool is_bound_ = false;
  bool is_conclusive_;
  /// Whether the estimator failed at a size above those of the curve.
  bool fails_above_;
};

/// What the cell's curve needs for a relative error. Empty too where the cell has no scale.
std::optional<SamplesNeeded> samples_to_target(const CellResult& cell, const ErrorCurve& curve,
                                               double relative_error);

/// The entry for one target, without its time.
TimeToError target_entry(double relative_error, const std::optional<SamplesNeeded>& needed);

}  // namespace varbench
