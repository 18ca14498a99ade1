#pragma once

#include "varbench/integrands/integrand.hpp"

// What a formula does not declare is found by trying it at fixed, scattered points.

namespace varbench::formula {

/// Throws an InputError, naming the point, if a pdf is negative, NaN or infinite.
void require_densities(int count, const double* pdf, ConstColumns x);

/// Finds what the techniques cover and the scale of the throughput, and throws an InputError for a technique
/// that is not what it claims. `cost` is that of evaluating every stage and technique once, in additions.
void probe_integrand(Integrand& integrand, double cost);

}  // namespace varbench::formula
