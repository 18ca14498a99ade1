#pragma once

#include <span>

#include "varbench/suites/matrix/matrix.hpp"

// A suite's integrands crossed with its estimators and samplers.

namespace varbench {

/// All cells, in the suite's order, those that do not apply included. It is cheap, as it leaves the next step
/// for the cells that will run.
Matrix cross(const Suite& suite, const Registries& registries);

/// Checks each integrand's techniques, computes its reference if it lacks one, and warns the cells of what
/// went wrong.
void examine_integrands(std::span<Cell> cells, const Registries& registries);

}  // namespace varbench
