#pragma once

#include "varbench/reports/gate/cell_tests.hpp"

namespace varbench {

/// The estimates are compared themselves, as a fault in f moves a computed reference along with them.
void test_values(CellTests& tests);

}  // namespace varbench
