#pragma once

#include <memory>
#include <optional>

#include "varbench/integrands/analytic/closed_forms.hpp"
#include "varbench/integrands/distribution.hpp"

// The steps that families share in putting an Integrand together.

namespace varbench::analytic {

Option dimension_option(int fallback, int most = max_dimension);
int read_dimension(const Options& options, int most = max_dimension);

// Integrands of one stage. `variance` is that of one sample of `plain`.
Integrand mean_under(Distribution measure, SharedFunction function, Wide exact,
                     std::optional<double> variance);
Integrand on_box(const Domain& domain, SharedFunction function, Wide exact, std::optional<double> variance);
Integrand on_unit_cube(int dimension, SharedFunction function, Wide exact, std::optional<double> variance);

/// An integrand that is 1 on a region of the unit cube and 0 elsewhere, so its volume fixes its variance.
Integrand region_of_cube(int dimension, SharedFunction function, Wide volume);

void add_technique(Integrand& integrand, Technique technique, std::optional<double> variance);
void add_control(Integrand& integrand, const char* name, SharedFunction function, Wide exact);

/// Adds the control `line`, the sum of the coordinates. The domain must be the unit cube.
void add_line_control(Integrand& integrand);

}  // namespace varbench::analytic
