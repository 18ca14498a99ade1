#pragma once

#include <vector>

#include "varbench/suites/diagnosis/technique_faults.hpp"

namespace varbench {

/// Adds to the techniques' faults those in the pdfs, weights and delta lobes that they return with their
/// points. These are found apart, as a computed reference does not rest on them. Each technique may take
/// this many `evaluations` of f.
std::vector<TechniqueFault> with_answer_faults(std::vector<TechniqueFault> faults, const Integrand& integrand,
                                               double evaluations);

}  // namespace varbench
