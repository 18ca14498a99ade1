#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "varbench/suites/sources/pictures/image_tally.hpp"
#include "varbench/suites/statistics/replicates.hpp"

// What was seen of a cell, and what the rules make of it. Both are plain values.

namespace varbench {

struct SizeEvidence : CellSize {
  /// The replicates that the report describes.
  Replicates measured;
  /// Drawn if `measured` raised a suspicion of bias: replicates that had no part in raising it.
  std::optional<Replicates> confirmation = {};
  /// The mass in peaks that the confirmation may have missed.
  MissedMass missed = {};

  /// Whether there are too few spare replicates to confirm a bias, so that some of `measured` must serve.
  bool is_split() const { return available && *available < 2 * measured.size(); }
};

/// The ground for any verdict other than a plain `no-bias-found`.
struct Finding {
  enum class Kind {
    non_finite,
    exception,
    non_finite_output,
    failed_run,
    ignored_seed,
    too_few_images,
    outputs_may_differ,
    outputs_differ,
    one_replicate,
    identical_replicates,
    fixed_points_exact,
    fixed_points_off,
    fixed_points_missed_f,
    rarely_hit,
    heavy_tail,
    variance_missed,
    hit_at_other_sizes,
    peak_missed,
    unconfirmed_bias,
    pooled_shortfall,
    pooled_bias,
    bias
  };

  Kind kind;
  /// The size and the number of the replicates that showed it.
  std::uint64_t samples = 0;
  std::uint64_t replicates = 0;
  /// The replicates hit, the tail index or the relative bias, as the kind calls for.
  double amount = 0;
  /// The message of what was thrown, or what outputs differ from and how.
  std::string thrown = {};
};

struct CellEvidence {
  CellFacts facts;
  /// One for each of the facts' sizes; none after a failure.
  std::vector<SizeEvidence> sizes = {};
  /// More replicates at the largest size, if the measured ones were too few to tell their tail.
  std::optional<Replicates> tail_sample = {};
  /// The extremes of all contributions drawn, at any size but those of probes.
  double lowest_contribution = Estimate().lowest_contribution;
  double highest_contribution = Estimate().highest_contribution;
  /// Why no replicates could be drawn.
  std::optional<Finding> failure = {};
  /// The sizes that were added to find the targets, by their samples. No verdict rests on them.
  std::map<std::uint64_t, Replicates> probes = {};
  /// What went wrong at a probe above the smallest of the cell's own sizes.
  std::optional<Finding> probe_failure = {};
  /// For a program or its files: the outputs behind the measured replicates and the probes, by their samples.
  std::map<std::uint64_t, OutputBatch> outputs = {};
  /// What the rules in suites/programs/ found, and in which tiles.
  std::optional<Finding> finding_in_outputs = {};
  std::optional<std::vector<TileDifference>> differences = {};

  /// Null unless each replicate is a picture or a list, of which `Replicates` has only the mean.
  const ImageTally* image_at(std::uint64_t samples) const {
    const auto found = outputs.find(samples);
    return found == outputs.end() || found->second.tally.shape().is_number() ? nullptr : &found->second.tally;
  }
  const ImageTally* largest_image() const {
    return outputs.empty() ? nullptr : image_at(sizes.back().samples);
  }

  const Replicates& largest() const { return sizes.back().measured; }

  /// The widest range of contributions among the measured replicates of any one size.
  double measured_range() const {
    double range = 0;
    for (const SizeEvidence& size : sizes) {
      range = std::max(range, size.measured.highest_contribution - size.measured.lowest_contribution);
    }
    return range;
  }
};

}  // namespace varbench
