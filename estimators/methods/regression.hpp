#pragma once

#include <vector>

#include "varbench/core/block.hpp"

// Column 0 is a value, and the other columns are controls, whose true means are 0.

namespace varbench {

struct Covariances {
  explicit Covariances(int columns) : means(columns), products(columns, std::vector<double>(columns)) {}

  std::vector<double> means;
  /// Symmetric.
  std::vector<std::vector<double>> products;
};

/// The multiples of the controls whose removal leaves the value with the least variance. A control gets 0
/// if it repeats earlier ones, if its spread is below its `rounding`, or if its mean is so far from 0 that
/// the samples must have missed part of it.
std::vector<double> best_coefficients(Covariances covariances, const std::vector<double>& rounding);

/// Fits those coefficients to blocks of samples.
class Regression {
 public:
  explicit Regression(int columns) : sums_(columns), origins_(columns), scales_(columns) {}

  /// Overwrites the columns.
  void add(int count, Columns columns);
  std::vector<double> coefficients(std::vector<double> rounding) const;

 private:
  /// Of scale * (sample - origin), which keeps a large mean or an extreme size from spoiling the products.
  Covariances sums_;
  std::vector<double> origins_;
  std::vector<double> scales_;
  double count_ = 0;
};

}  // namespace varbench
