#pragma once

#include <span>

#include "varbench/suites/statistics/replicates.hpp"

namespace varbench {

/// The level of one test at one size, by Bonferroni.
inline double level_per_size(const CellFacts& facts) {
  return false_alarm_level / static_cast<double>(facts.cells_in_suite * facts.sizes.size());
}

/// With fewer replicates, a variance is not compared with theory's.
inline constexpr std::uint64_t fewest_to_judge_variance = 64;

/// The standard deviation that a prediction cannot tell from 0, as it may be a difference of two quadratures.
inline double prediction_resolution(const CellFacts& facts, const Replicates& replicates) {
  return 1e-5 * facts.error_scale / std::sqrt(static_cast<double>(replicates.samples));
}

/// Sets the verdict of a measured cell, with the warning that explains it. `measured` has an entry for each
/// of the facts' sizes; more replicates are drawn where a finding needs confirming.
void judge_cell(CellResult& cell, const CellFacts& facts, std::span<const Replicates> measured,
                const DrawEstimates& draw);

}  // namespace varbench
