#pragma once

#include <string>

#include "varbench/suites/verdicts/cell_evidence.hpp"

// What a method says of its own error: a standard error, or the tolerance that its stopping rule was to meet.

namespace varbench {

/// Sets how often the stated errors hold the exact value, with a warning where they are clearly off.
void check_stated_errors(CellResult& cell, const CellEvidence& evidence);

/// Such as `74% of the rows (95%: 71% to 77%)`.
std::string coverage_text(const Interval& coverage);

}  // namespace varbench
