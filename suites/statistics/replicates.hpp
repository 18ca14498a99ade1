#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "varbench/suites/statistics/cell_statistics.hpp"
#include "varbench/suites/statistics/moments.hpp"

namespace varbench {

/// One or more consecutive replicates of one size.
struct Replicates {
  Replicates(std::uint64_t samples, std::vector<Estimate> estimates, double exact);

  /// Throws NonFinite if an estimate is not finite, besides whatever `draw` throws.
  static Replicates drawn(const DrawEstimates& draw, std::uint64_t samples, std::uint64_t first,
                          std::uint64_t count, double exact);

  std::uint64_t size() const { return estimates.size(); }
  bool has_contributions() const { return lowest_contribution <= highest_contribution; }

  std::uint64_t samples;
  std::vector<Estimate> estimates;
  /// Each estimate less the exact value.
  std::vector<double> errors;
  Moments moments;
  double lowest_contribution = Estimate().lowest_contribution;
  double highest_contribution = Estimate().highest_contribution;
};

/// Bias, variance and RMSE with their intervals, and what the gate needs.
Measurement summarise(const Replicates& replicates, const CellFacts& facts);

}  // namespace varbench
