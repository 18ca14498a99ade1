#pragma once

#include <optional>
#include <span>
#include <vector>

#include "varbench/suites/statistics/difference.hpp"

namespace varbench {

/// What one size says about a change from the baseline to today. Swapping the two sides only changes its
/// sign, which is what keeps a test honest for skewed replicates.
struct Evidence {
  Difference test;
  /// The standard error of the test's gap, with both sides taken about one centre as in a permutation test.
  /// No gap is more than sqrt(2 R) of these, so that sizes can be added up whatever their distribution.
  double centred_error = 0;
  /// The change as it is reported, and its standard error.
  double change = 0;
  double change_error = 0;
};

/// The evidence of some rising sizes.
struct EvidenceBySize {
  std::vector<Evidence> sizes = {};
  /// Where sizes may be snapshots of the same runs: their evidence has a correlation of at most the ratio of
  /// their N to this power. Empty for independent sizes.
  std::optional<double> dependence = {};

  /// The mean of one or more sizes' evidence, weighted by precision.
  Evidence pooled() const;

  /// The evidence of each size that is significant on its own, the largest first, and the pooled evidence if
  /// it is significant: before them if all sizes changed alike. A loss at one size must not hide behind a
  /// gain at another. `level` counts both directions.
  std::vector<Evidence> significant(double level) const;
};

/// The two means of `count` replicates each, with these standard deviations.
Evidence evidence_of_means(const Mean& before, const Mean& after, double count, double margin,
                           std::uint64_t samples);

/// The gap that a test catches 95% of the time.
double visible_gap(const Difference& test, double level);

}  // namespace varbench
