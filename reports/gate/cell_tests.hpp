#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "varbench/reports/gate/comparison.hpp"
#include "varbench/reports/gate/matches.hpp"
#include "varbench/reports/gate/size_evidence.hpp"
#include "varbench/suites/images/tile_differences.hpp"

// What the tests of one cell's values, variance, tails and evaluations share.

namespace varbench {

/// Where a rise in variance of this size could go unseen, the variance is too noisy to judge.
inline constexpr double largest_useful_rise = 1;

struct CellTests {
  const CellPair& pair;
  /// The chance that one test calls a healthy cell worse.
  double level = 0;
  /// The relative rise in variance that passes.
  double tolerance = 0;
  TilePyramid tiles;
  CellComparison result;

  /// The difference from this value of the baseline that counts as none.
  double negligible(double value) const;

  /// No evidence yet, with the dependence that these sizes may have for a mean of this power of the errors.
  EvidenceBySize by_size(double power) const;

  /// Reports the first finding that is worse, or else the first that is better. `direction` is above 0 for
  /// worse, below 0 for better, and 0 for a change too small to matter.
  template <class Direction, class Describe>
  void report(Aspect aspect, const std::vector<Evidence>& findings, Direction direction, Describe describe) {
    for (const bool worse : {true, false}) {
      const auto found = std::ranges::find_if(
          findings, [&](const Evidence& finding) { return direction(finding) == (worse ? 1 : -1); });
      if (found == findings.end()) continue;
      result.changes.push_back({aspect, worse, describe(*found)});
      return;
    }
  }

  /// Lists the tiles in which `findings_at(value, level)` finds anything, by the first of its findings.
  std::vector<TileDifference> tiles_with(
      Layers layers, double level,
      const std::function<std::vector<Evidence>(int, double)>& findings_at) const;
  void report_tiles(Aspect aspect, bool worse, const char* opening, const std::vector<TileDifference>& found);
};

/// Tests the values, variance, tails and evaluations. A test calls a healthy cell worse with a chance of
/// `level` at most.
CellComparison compare_errors(const CellPair& pair, double level, double tolerance);

/// Whether the summary has a number for each of its tiles, as one that was read from a file may not.
bool is_complete(const ImageSummary& image);

/// 1 for a change above `allowed`, -1 for one below its negative, and else 0.
inline int sign_beyond(double change, double allowed) { return (change > allowed) - (change < -allowed); }

/// Both sides count as having the replicates of the smaller one: with unequal numbers, skewed replicates
/// raise false alarms. A fixed point set is known as well as endless replicates would tell it.
double common_replicates(const SizePair& size);

/// The mean of `count` replicates with this standard deviation.
inline Mean mean_over(double count, double mean, double deviation) {
  return mean_of({.count = count, .mean = mean, .deviation = deviation});
}

/// ` at N = 64`, or nothing for evidence that pools sizes.
std::string where_seen(const Evidence& evidence);

/// A factor as a change: `+15% (95%: +11% to +19%)`, or `×4.02 (95%: ×3.88 to ×4.17)` where it is large.
std::string factor_text(const Interval& factor);

}  // namespace varbench
