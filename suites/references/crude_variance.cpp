#include "varbench/suites/references/crude_variance.hpp"

#include <algorithm>

#include "varbench/suites/references/reference_value.hpp"

namespace varbench {
namespace {

/// This many evaluations give a typical rare event's variance to about 1%.
constexpr double most_evaluations_for_variance = 1 << 21;
constexpr double largest_relative_error_of_variance = 0.2;

}  // namespace

std::optional<Interval> crude_variance(const Integrand& integrand, const Allowance& allowance,
                                       Examination& found) {
  if (!integrand.f_is_whole() || !integrand.stages[0].domain.distribution || !integrand.reference) return {};
  if (const std::optional<double> known = integrand.variance) return Interval{*known, *known, *known};
  if (integrand.stages[0].techniques.empty() || !allowance.may_compute) return {};

  Integrand second_moment{.stages = integrand.stages};
  second_moment.stages[0].function =
      followed_by(integrand.stages[0].function, [&](int count, ConstColumns /*x*/, double* values) {
        if (integrand.is_costly) found.taken.reference += count;
        for (double& value : std::span(values, count)) value *= value;
      });
  const double left = allowance.total - found.taken.picture - found.taken.checks - found.taken.reference;
  const double evaluations =
      std::min({left, allowance.asked, allowance.reference, most_evaluations_for_variance});
  const std::optional<Reference> moment = find_reference(second_moment, evaluations, found.faults).reference;
  if (!moment) return {};
  const Reference& mean = *integrand.reference;
  const double variance = moment->value - mean.value * mean.value;
  const double error = moment->error + mean.error * (2 * std::abs(mean.value) + mean.error);
  if (!(error < largest_relative_error_of_variance * variance)) return {};
  return Interval{variance, variance - error, variance + error};
}

}  // namespace varbench
