#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "varbench/estimators/estimate.hpp"
#include "varbench/suites/results.hpp"

// From a cell's replicates to its result. docs/reading-results.md explains the methods.

namespace varbench {

/// The chance that a run of healthy cells raises any alarm.
inline constexpr double false_alarm_level = 0.001;

struct CellSize {
  std::uint64_t samples = 0;
  /// At least 1. A deterministic cell draws one, whatever this says.
  std::uint64_t replicates = 0;
  /// How many replicates exist, where a file or a table holds them; none beyond these is asked for.
  std::optional<std::uint64_t> available = {};
  std::optional<double> predicted_variance = {};
};

inline constexpr double monte_carlo_rate = -0.5;

/// What a cell's samples were.
struct SamplesSeen {
  double count = 0;
  /// No contribution was larger in size.
  double largest_contribution = 0;
  /// 1 if their mean is too low, and -1 if it is too high.
  double missing_sign = 1;
};

/// How much of the integral lies in peaks that those samples were too few to find. Both are at least 0.
struct MissedMass {
  double surely = 0;
  double possibly = 0;
};

/// What is known of a cell before it runs.
struct CellFacts {
  double exact = 0;
  double exact_error = 0;
  /// Above 0: |exact|, or the integral of |f| where that is 0.
  double error_scale = 1;
  double bias_tolerance = 1e-13;
  bool expected_bias = false;
  bool oracle = false;
  /// Every replicate would be the same.
  bool deterministic = false;
  bool prefers_power_of_two = false;
  /// One or more, rising.
  std::vector<CellSize> sizes = {};
  std::vector<double> target_errors = {};
  /// In the unfiltered, unsharded suite, so that a verdict does not depend on what else ran.
  std::uint64_t cells_in_suite = 1;
  std::optional<double> limiting_rate = {};
  /// May be empty. It is costly, and is asked only about a bias that is about to be reported.
  std::function<MissedMass(const SamplesSeen&)> missed_mass = {};
};

/// Fills `out` with replicates first, first + 1, ... of `samples` samples each. A size may be asked for
/// again, with later replicates, to confirm a finding.
using DrawEstimates =
    std::function<void(std::uint64_t samples, std::uint64_t first, std::span<Estimate> out)>;

/// Everything but the cell's names and times. An exception from `draw` gives the verdict `failed`.
CellResult measure_cell(const CellFacts& facts, const DrawEstimates& draw);

/// Adds seconds, efficiency and the seconds of each time-to-error. `seconds[i]` holds the repeated timings of
/// one estimate for `cell.measurements[i]`, or nothing where that was not timed.
void add_times(CellResult& cell, std::span<const std::vector<double>> seconds);

/// The typical value of repeated timings, of which there is at least one.
Interval typical_seconds(std::span<const double> repetitions);

/// Whether the cell takes part in rankings: it is no oracle, did not fail, and its measured error can be
/// trusted.
inline bool is_ranked(const CellResult& cell) {
  return !cell.oracle && cell.verdict != Verdict::failed && cell.verdict != Verdict::inconclusive;
}

/// Whether the cell makes a run's exit status 1: it failed, or has a bias that theory does not expect.
inline bool is_finding(const CellResult& cell) {
  return cell.verdict == Verdict::failed || (cell.verdict == Verdict::biased && !cell.expected_bias);
}

}  // namespace varbench
