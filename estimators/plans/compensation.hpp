#pragma once

#include "varbench/integrands/integrand.hpp"

namespace varbench {

/// The technique whose pdf is in proportion to max(0, p - delta), through a table; the same technique if
/// that cuts away nothing or everything. The domain is bounded, with one or two dimensions, and p does not
/// depend on a state.
Technique compensated(const Technique& technique, const Domain& domain, double delta);

}  // namespace varbench
