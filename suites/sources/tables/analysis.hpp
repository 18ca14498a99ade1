#pragma once

#include <optional>

#include "varbench/suites/results.hpp"
#include "varbench/suites/sources/tables/estimate_table.hpp"

namespace varbench {

/// Of a cell with more sizes than this, an even selection is judged.
inline constexpr std::size_t most_sizes_judged = 4096;

struct AnalysisOptions {
  /// The exact value of the one integrand to which the table gives none.
  std::optional<double> exact = {};
  /// A bound on the error of every exact value.
  double exact_error = 0;
  std::optional<double> bias_tolerance = {};
  /// Globs for the methods that are biased by design. Each must match an estimator, a sampler or a cell's id.
  std::vector<std::string> expected_bias = {};
};

/// Judges a table as it would a run, whatever the order of each cell's rows. An InputError names the line.
Results analyze_table(EstimateTable table, const AnalysisOptions& options);

}  // namespace varbench
