#pragma once

#include "varbench/suites/matrix/matrix.hpp"
#include "varbench/suites/measuring/progress.hpp"
#include "varbench/suites/sources/cells/shared_replicates.hpp"
#include "varbench/suites/verdicts/cell_evidence.hpp"

namespace varbench {

/// Runs the cell's estimator, on all idle threads. It advances `progress` by the cell's cost.
CellEvidence measure_cell(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite,
                          Progress& progress, SharedReplicates& shared);

}  // namespace varbench
