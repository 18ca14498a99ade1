#pragma once

#include "varbench/suites/cell.hpp"
#include "varbench/suites/statistics/cell_statistics.hpp"

namespace varbench {

/// Looks with all of the integrand's techniques for peaks that the cell's own techniques can reach, but
/// seldom do. What they cannot reach at all is a true bias, and does not count. It finds nothing on several
/// stages, or for an estimator that draws from no technique.
MissedMass missed_mass(const Cell& cell, const SamplesSeen& seen);

}  // namespace varbench
