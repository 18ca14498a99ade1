#pragma once

#include "varbench/reports/gate/cell_tests.hpp"

namespace varbench {

/// Throws an InputError unless the baseline has times, from the same CPU and build type as `today`.
void require_comparable_times(const Context& baseline, const Context& today);

/// Each side's times count in units of its own calibration workload, which both must have. A change must
/// exceed both the tolerance and the noise.
void test_time(CellComparison& result, const CellPair& pair, const Context& before, const Context& after,
               double tolerance);

}  // namespace varbench
