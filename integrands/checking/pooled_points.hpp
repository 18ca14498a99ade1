#pragma once

#include <array>
#include <span>
#include <vector>

#include "varbench/integrands/checking/chart.hpp"
#include "varbench/integrands/checking/quantile_axis.hpp"
#include "varbench/integrands/checking/technique_check.hpp"

namespace varbench {

/// Where a point of the pool came from. The last two make up the proposal.
enum class PointOrigin { technique, histogram, base };

/// The statistics of a pool of a technique's samples and as many draws from a proposal.
///
/// A sample weighs q / (p + q) and a proposal point p / (p + q). If p is the true pdf, the two kinds have
/// the same expected weight in any bin: the integral of p q / (p + q).
class PooledPoints {
 public:
  /// `draws` has a count for each origin, which includes the draws that give no point.
  PooledPoints(const Chart& chart, std::span<const QuantileAxis> axes, std::array<int, 3> draws);

  /// `odds` is q / p, and `cells` has the point's cell on each axis.
  void add(PointOrigin origin, double odds, std::span<const int> cells);

  /// Fills in `p_value`, `shape_p_value` and `worst_bin`.
  void test_bins(double tolerance, TechniqueEvidence& evidence) const;
  /// Fills in the success rate, and the pdf's integral with its error and p-value.
  void test_integral(double tolerance, TechniqueEvidence& evidence) const;

 private:
  struct Bin {
    double found = 0;
    double expected = 0;
    double variance = 0;
    /// The sums of the squared weights in `found` and in `expected`.
    double found_squares = 0;
    double expected_squares = 0;
  };

  /// A partition by one axis, or more coarsely by two.
  struct Table {
    std::vector<int> axes;
    int side;
    std::vector<Bin> bins;
  };

  struct Source {
    int draws = 0;
    double weight = 0;
    double squared_weight = 0;
    std::vector<double> odds;
  };

  std::string place(const Table& table, int bin) const;
  double shape_p_value(const Table& table, double tolerance) const;
  double integral() const;
  void integrate_directly(TechniqueEvidence& evidence) const;

  Chart chart_;
  std::span<const QuantileAxis> axes_;
  std::vector<Table> tables_;
  std::array<Source, 3> sources_;
  Bin total_;
};

}  // namespace varbench
