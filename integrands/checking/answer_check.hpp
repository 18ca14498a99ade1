#pragma once

#include <cmath>
#include <optional>
#include <string>

#include "varbench/core/key.hpp"
#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// Tests what a sampling routine returns with its points: the pdf against `pdf(x)`, the weight against f /
/// pdf, and each delta lobe's chance against how often it is picked. Returns a sentence on the first fault,
/// with its remedy. The integrand's `bias_tolerance` counts as rounding.
std::optional<std::string> fault_of_answers(const Integrand& integrand, const Technique& technique, Key key,
                                            double evaluations = HUGE_VAL);

}  // namespace varbench
