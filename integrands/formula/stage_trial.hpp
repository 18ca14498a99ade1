#pragma once

#include <cmath>

#include "varbench/integrands/integrand.hpp"

// What a formula does not declare is found by trying it at fixed, scattered points.

namespace varbench::formula {

/// Throws an InputError, naming the point, if a pdf is negative, NaN or infinite.
void require_densities(int count, const double* pdf, ConstColumns x);

/// Finds what the techniques cover and the scale of the throughput, and throws an InputError for a technique
/// that is not what it claims. `cost` is that of evaluating every stage and technique once, in additions.
/// With no block of evaluations to spare for each technique, it finds nothing.
void try_stages(Integrand& integrand, double cost, double most_evaluations = HUGE_VAL);

}  // namespace varbench::formula
