#pragma once

#include "varbench/suites/images/tile_tests.hpp"
#include "varbench/suites/sources/pictures/output_source.hpp"

// The rules that only the outputs of programs need. Each is a pure function of what was seen.

namespace varbench {

/// Whether the runs all gave one result, or the same one for long stretches, as when the clock is the seed.
bool repeats_itself(const OutputBatch& batch, double tolerance);

struct OutputComparison {
  std::uint64_t samples = 0;
  double level = 0;
  /// The relative difference that counts as none.
  double tolerance = 0;
  /// Whether to allow for fireflies that either side was too short to draw.
  bool allows_for_fireflies = false;
};

/// The tiles in which `own` differs from another program's tally or, if that is null, from its exact image.
/// Both have one shape, and two or more renders.
std::vector<TileDifference> differences_from(const ImageTally* other, const ImageTally& own,
                                             const OutputComparison& comparison);

}  // namespace varbench
