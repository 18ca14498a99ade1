#include "varbench/estimators/methods/regression.hpp"

#include <numeric>

#include "varbench/core/lanes.hpp"
#include "varbench/estimators/methods/parts.hpp"
#include "varbench/integrands/stage_draw.hpp"

namespace varbench {
namespace {

/// Both columns are padded with finite numbers, and one with zeros.
double dot_columns(int count, const double* a, const double* b) {
  Lanes sum = 0.0;
  for_lanes(count, [&](int i) { sum += load(a + i) * load(b + i); });
  const auto lanes = to_array(sum);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

}  // namespace

std::vector<double> best_coefficients(Covariances covariances, const std::vector<double>& rounding) {
  auto& [means, products] = covariances;
  const int columns = static_cast<int>(means.size());
  std::vector<double> least_variance(columns);
  for (int k = 1; k < columns; ++k) least_variance[k] = 1e-10 * products[k][k] + square(rounding[k - 1]);

  // Gaussian elimination, which leaves of each control what the earlier ones do not explain.
  std::vector<int> used;
  used.reserve(columns);
  for (int k = 1; k < columns; ++k) {
    const double variance = products[k][k];
    if (!(variance > least_variance[k] && square(means[k]) < 4 * variance)) continue;
    used.push_back(k);
    for (int row = k + 1; row < columns; ++row) {
      const double factor = products[row][k] / variance;
      means[row] -= factor * means[k];
      for (int column = 0; column < columns; ++column) products[row][column] -= factor * products[k][column];
    }
  }
  std::vector<double> coefficients(columns - 1);
  for (auto k = used.rbegin(); k != used.rend(); ++k) {
    const std::vector<double>& row = products[*k];
    const double explained =
        std::inner_product(row.begin() + *k + 1, row.end(), coefficients.begin() + *k, 0.0);
    const double coefficient = (row[0] - explained) / row[*k];
    coefficients[*k - 1] = std::isfinite(coefficient) ? coefficient : 0;
  }
  return coefficients;
}

void Regression::add(int count, Columns columns) {
  for (int k = 0; k < columns.size; ++k) {
    double* const column = columns[k];
    if (count_ == 0) origins_[k] = column[0];
    // Until there is a scale, every sample has been 0.
    if (scales_[k] == 0) scales_[k] = inverse_size(count, column);
    for_lanes(count, [=, origin = origins_[k], scale = scales_[k]](int i) {
      store(column + i, select(lane_numbers() < count - i, scale * (load(column + i) - origin), 0));
    });
    sums_.means[k] += dot_columns(count, column, column_of_ones());
    for (int other = 0; other <= k; ++other)
      sums_.products[k][other] += dot_columns(count, column, columns[other]);
  }
  count_ += count;
}

std::vector<double> Regression::coefficients(std::vector<double> rounding) const {
  const int columns = static_cast<int>(scales_.size());
  Covariances scaled(columns);
  for (int k = 0; k < columns; ++k) {
    scaled.means[k] = sums_.means[k] / count_ + scales_[k] * origins_[k];
    if (k > 0) rounding[k - 1] *= scales_[k];
    for (int other = 0; other <= k; ++other) {
      scaled.products[k][other] = scaled.products[other][k] =
          (sums_.products[k][other] - sums_.means[k] * sums_.means[other] / count_) / count_;
    }
  }
  std::vector<double> coefficients = best_coefficients(std::move(scaled), rounding);
  for (int k = 1; k < columns; ++k) coefficients[k - 1] *= scales_[0] == 0 ? 0 : scales_[k] / scales_[0];
  return coefficients;
}

}  // namespace varbench
