#pragma once

#include <span>
#include <vector>

#include "varbench/suites/cell.hpp"

// A suite's integrands crossed with its estimators and samplers.

namespace varbench {

/// In the suite's order, those that do not apply included. None may run before `complete_cells`.
std::vector<Cell> all_cells(const Suite& suite, const Registries& registries);

/// The costly part, which only the cells that will run need: reference values, and the check of techniques.
void complete_cells(std::span<Cell> cells, const Registries& registries);

}  // namespace varbench
