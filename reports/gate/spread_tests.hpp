#pragma once

#include "varbench/reports/gate/cell_tests.hpp"

namespace varbench {

/// Tests for a rise in variance, and says if the cell is too noisy for one to show.
void test_variance(CellTests& tests);

/// Tests each tile of a picture or a list for a rise in its noise.
void test_noise(CellTests& tests);

/// If both sides are alike, whatever their distribution, today's errors that beat the baseline's largest
/// are as many as the heads before the first tail, at each size.
void test_tail(CellTests& tests);

}  // namespace varbench
