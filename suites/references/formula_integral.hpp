#pragma once

#include "varbench/integrands/search/search.hpp"
#include "varbench/suites/references/survey.hpp"

namespace varbench {

/// Integrates a formula, with the mass that its search found. `mixed` is the integrand, whose base techniques
/// may have a declared one mixed in. The error is infinite where the mass may be. Where a first survey is
/// good enough, it takes at most twice the `evaluations` that were `asked` of the cells. Throws NonFinite.
Integral formula_integral(const Search& search, const Integrand& mixed, bool trusts_a_technique,
                          double evaluations, double asked);

}  // namespace varbench
