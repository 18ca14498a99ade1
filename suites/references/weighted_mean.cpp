#include "varbench/suites/references/weighted_mean.hpp"

#include <algorithm>

#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"
#include "varbench/suites/references/reference_value.hpp"

namespace varbench {
namespace {

/// The most points of each technique at which the density's peak is looked for.
constexpr int points_in_search_for_peak = 1 << 14;

/// exp(log_density - log_peak), times f if there is one.
SharedFunction weighted(const SharedFunction& log_density, double log_peak, const SharedFunction& f = {}) {
  return followed_by(log_density, [=](int count, ConstColumns x, double* values) {
    Column factors;
    if (f) f->evaluate(count, {}, x, {.added = factors});
    for (int i = 0; i < padded(count); ++i) {
      const double weight = std::exp(values[i] - log_peak);
      values[i] = weight == 0 || !f ? weight : weight * factors[i];
    }
  });
}

double largest_log_density(const Integrand& integrand, int points) {
  const Stage& stage = integrand.stages[0];
  StageDraw draw(stage);
  Column values;
  double largest = -HUGE_VAL;
  for (const Technique* technique : stage.all_techniques()) {
    for_trial_blocks(technique->uniforms, points, scattered(Key().child("peak")), [&](ConstColumns u) {
      draw.sample(*technique, block_size, {}, u);
      integrand.log_density->evaluate(block_size, {}, draw.x(), {.added = values});
      for (int i = 0; i < block_size; ++i) {
        if (draw.pdf()[i] > 0 && std::isfinite(values[i])) largest = std::max(largest, values[i]);
      }
    });
  }
  if (largest > -HUGE_VAL) return largest;
  throw InputError(
      "the density is 0 wherever it was tried, as log_density is -inf or NaN there; correct it or the "
      "domain, or give a technique that reaches the density's mass");
}

/// Empty if the denominator may be 0.
std::optional<Reference> ratio_of(const Reference& above, const Reference& below) {
  if (below.value <= below.error) return {};
  Reference ratio{above.value / below.value};
  ratio.error = (above.error + std::abs(ratio.value) * below.error) / (below.value - below.error);
  if (above.absolute_integral) ratio.absolute_integral = *above.absolute_integral / below.value;
  return ratio;
}

}  // namespace

Examination examine_weighted_mean(const Integrand& integrand, const Allowance& allowance) {
  const auto techniques = static_cast<double>(integrand.stages[0].all_techniques().size());
  const double affordable =
      std::clamp<double>(allowance.checks / 8 / techniques, block_size, points_in_search_for_peak);
  const int points = static_cast<int>(affordable) / block_size * block_size;
  const double log_peak = largest_log_density(integrand, points);

  // The density's own integral is an ordinary one, on which the techniques are checked.
  Integrand part{.stages = integrand.stages, .bias_tolerance = integrand.bias_tolerance};
  part.stages[0].function = weighted(integrand.log_density, log_peak);
  part.is_costly = integrand.is_costly;
  part.coverage_is_unknown = true;
  if (integrand.search_weighted) part.search = integrand.search_weighted(log_peak, false);
  Allowance half = allowance;
  for (double* limit : {&half.total, &half.reference, &half.checks})
    *limit /= allowance.computes_reference ? 2 : 1;
  Examination found = examine(part, half);
  found.taken.checks += points * techniques;

  const auto examined = std::make_shared<Integrand>(integrand);
  examined->stages[0].techniques = found.integrand->stages[0].techniques;
  if (const std::optional<Reference> mass = found.integrand->reference) {
    part.stages[0].function = weighted(integrand.log_density, log_peak, integrand.stages[0].function);
    if (integrand.search_weighted) part.search = integrand.search_weighted(log_peak, true);
    const double evaluations = std::min(half.reference, half.total);
    const FoundReference above = find_reference(part, evaluations, found.faults);
    found.taken.reference += integrand.is_costly ? evaluations : 0;
    const std::optional<Reference> ratio = above.reference ? ratio_of(*above.reference, *mass) : std::nullopt;
    if (!ratio) found.no_reference = "no reference value can be computed, as " + above.obstacle;
    if (!examined->reference) examined->reference = ratio;
    if (ratio) examined->reference->absolute_integral = ratio->absolute_integral;
  }
  // A stated value stands, and lacks only the scale of a mean that is 0.
  if (examined->reference) found.no_reference.reset();
  found.integrand = examined;
  return found;
}

}  // namespace varbench
