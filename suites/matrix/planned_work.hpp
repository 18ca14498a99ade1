#pragma once

#include <span>
#include <string>

#include "varbench/suites/cell.hpp"

namespace varbench {

/// For each integrand, the evaluations that these cells would take, by purpose; for a program, its runs.
std::string planned_work_text(std::span<const Cell> cells);

}  // namespace varbench
