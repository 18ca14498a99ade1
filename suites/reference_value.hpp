#pragma once

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// Without `has_exact`, computes `exact` and `exact_error`. Where `exact` is 0, within its error, also
/// computes a missing `absolute_integral`. The numbers depend on the integrand alone, never on a seed.
/// An InputError says why no value can be trusted.
void complete_reference(Integrand& integrand, bool has_exact);

}  // namespace varbench
