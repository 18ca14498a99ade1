#include "varbench/estimators/theory/cell_rule.hpp"

#include <cmath>

#include <boost/math/quadrature/gauss_kronrod.hpp>

namespace varbench {
namespace {

/// Weighted sums of the values along a line. All but the first are 0 for polynomials of degree 12.
enum LineSum { kronrod_sum, even_residual, odd_residual, low_surprise, high_surprise, line_sum_count };
/// One number for each LineSum, padded to a whole vector.
using LineSums = std::array<double, 8>;

struct LineRule {
  std::array<double, rule_size> nodes{};
  std::array<LineSums, rule_size> weights{};
  /// The distance from an end of the line to the outermost Kronrod node.
  double gap = 0;

  LineRule() {
    using Kronrod = boost::math::quadrature::gauss_kronrod<double, 15>;
    using Gauss = boost::math::quadrature::gauss<double, 7>;
    constexpr int middle = rule_size / 2;
    for (int i = 1; i < rule_size - 1; ++i) {
      const int rank = std::abs(i - middle);
      const double offset = std::copysign(Kronrod::abscissa()[rank], i - middle);
      const double weight = Kronrod::weights()[rank] / 2;
      const double residual = weight - (rank % 2 == 0 ? Gauss::weights()[rank / 2] / 2 : 0);
      nodes[i] = (1 + offset) / 2;
      // The usual residual is symmetric, and so blind to a staircase.
      weights[i] = {weight, residual, residual * offset};
    }
    gap = nodes[1];
    add_end_node(0, 0x1p-24, low_surprise);
    add_end_node(rule_size - 1, 1 - 0x1p-24, high_surprise);
  }

  /// The surprise is the end node's distance from the polynomial through the Kronrod nodes, times the gap.
  void add_end_node(int node, double position, LineSum surprise) {
    nodes[node] = position;
    weights[node][surprise] = gap;
    for (int i = 1; i < rule_size - 1; ++i) {
      double lagrange = 1;
      for (int k = 1; k < rule_size - 1; ++k) {
        if (k != i) lagrange *= (position - nodes[k]) / (nodes[i] - nodes[k]);
      }
      weights[i][surprise] = -gap * lagrange;
    }
  }

  LineSums sums(const double* values) const {
    LineSums result{};
    for (int i = 0; i < rule_size; ++i) {
      for (std::size_t k = 0; k < result.size(); ++k) result[k] += weights[i][k] * values[i];
    }
    return result;
  }

  double absolute_mean(const double* values) const {
    double mean = 0;
    for (int i = 0; i < rule_size; ++i) mean += weights[i][kronrod_sum] * std::abs(values[i]);
    return mean;
  }
};

const LineRule& line_rule() {
  static const LineRule rule;
  return rule;
}

/// At a jump or a kink the residuals are only about as large as the error, hence the margin.
double line_error(const LineSums& sums) {
  double error = 0;
  for (int k = even_residual; k < line_sum_count; ++k) error += std::abs(sums[k]);
  return 4 * error;
}

}  // namespace

const std::array<double, rule_size>& rule_nodes() { return line_rule().nodes; }

CellMean cell_mean(int dimension, const double* values) {
  if (dimension == 0) return {.value = *values, .absolute = std::abs(*values)};
  const LineRule& rule = line_rule();
  if (dimension == 1) {
    const LineSums sums = rule.sums(values);
    return {sums[kronrod_sum], rule.absolute_mean(values), {line_error(sums), 0}};
  }

  // Each axis's error is that of the means over the other axis.
  std::array<double, rule_size> along_first{};
  std::array<double, rule_size> along_second{};
  std::array<double, rule_size> absolute{};
  for (int row = 0; row < rule_size; ++row) {
    const double* line = values + row * rule_size;
    const double weight = rule.weights[row][kronrod_sum];
    for (int i = 0; i < rule_size; ++i) {
      along_first[i] += weight * line[i];
      absolute[i] += weight * std::abs(line[i]);
      along_second[row] += rule.weights[i][kronrod_sum] * line[i];
    }
  }
  const LineSums first = rule.sums(along_first.data());
  return {first[kronrod_sum],
          rule.absolute_mean(absolute.data()),
          {line_error(first), line_error(rule.sums(along_second.data()))}};
}

}  // namespace varbench
