#pragma once

#include "varbench/suites/verdicts/cell_evidence.hpp"

namespace varbench {

/// A cell's statistics, verdict and warnings, and its times if the replicates have any. It draws nothing.
CellResult judge_cell(const CellEvidence& evidence);

/// Sets all that the evidence's probes change in a cell that was judged: its probes and its time-to-error.
void add_targets(CellResult& cell, const CellEvidence& evidence);

}  // namespace varbench
