#pragma once

#include "varbench/suites/matrix.hpp"
#include "varbench/suites/progress.hpp"

namespace varbench {

/// Draws the cell's replicates, on all idle threads, and returns everything but its times. It advances
/// `progress` by the cell's cost.
CellResult run_cell(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite, Progress& progress);

}  // namespace varbench
