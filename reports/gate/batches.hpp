#pragma once

#include <vector>

#include "varbench/reports/gate/matches.hpp"
#include "varbench/suites/images/tile_pyramid.hpp"
#include "varbench/suites/statistics/difference.hpp"

namespace varbench {

/// The batch means of one side, each minus the mean of all batches.
struct BatchOffsets {
  BatchOffsets() = default;
  /// A row for each batch, with a number for each value.
  explicit BatchOffsets(std::vector<std::vector<double>> means);

  std::vector<double> of_value(int value) const;

  std::vector<std::vector<double>> rows;
  /// For each value, that of its mean.
  std::vector<double> standard_errors;
};

/// Both sides are empty unless both have batches, and equally many replicates.
struct BatchPair {
  BatchPair(const SizePair& size, const TilePyramid& tiles);

  explicit operator bool() const { return !before.rows.empty(); }

  /// `change` with the standard error of a paired t test, on batches that had the same seeds. Empty unless
  /// the two sides are significantly correlated, as they are not with new random numbers.
  std::optional<Difference> paired(Difference change, int value) const;

  BatchOffsets before;
  BatchOffsets after;

 private:
  /// The standard errors of one value, in units of the baseline's.
  struct Noise {
    double of_today = 0;
    double of_differences = 0;
    double least_believed = 0;
  };

  std::vector<Noise> noise_;
  double least_correlation_ = 1;
};

}  // namespace varbench
