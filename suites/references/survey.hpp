#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <span>

#include "varbench/estimators/theory/quadrature.hpp"
#include "varbench/integrands/techniques/cube_function.hpp"

// A survey integrates f / pdf under the base techniques, with an error that independent replicates measure.

namespace varbench {

/// An integral, and the range of the values that went into it.
struct Survey : Integral {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
};

/// Past an error of a quarter of the integral of |f|, the bound rests on a few points.
inline bool is_usable(const Integral& found) { return found.error < found.absolute / 4; }

/// The most evaluations that are worth making, and that the integrand's cost allows.
double affordable_evaluations(const Integrand& integrand);

/// A bound on the error of the mean of independent replicates. Their spread says nothing of a sliver that all
/// of them missed, so it allows for a few more points that each move the mean by `largest_step`.
double error_of_replicates(std::span<const double> estimates, double largest_step);

/// The one with the smaller error, which grows to cover the other if they disagree.
Integral sharper_of(const Integral& a, const Integral& b);

/// Randomised quasi-Monte Carlo. Throws NonFinite.
Survey survey_by_sampling(const Integrand& integrand, double evaluations);

/// Adaptive quadrature, which starts from this many equal divisions of each axis of the unit cube.
Survey survey_by_quadrature(const Integrand& integrand, std::array<int, 2> divisions, double evaluations);

/// A quadrature's own error knows only what its nodes saw. So it replaces `sampled` only if it converges to
/// one value on each of several unlike grids, which `on_grid` numbers from 0 to `quadrature_grids`.
Integral sharpened(const Integral& sampled, const std::function<Integral(int)>& on_grid);
inline constexpr int quadrature_grids = 3;

/// Samples, and in one or two dimensions sharpens the result.
Integral full_survey(const Integrand& integrand, double evaluations);

}  // namespace varbench
