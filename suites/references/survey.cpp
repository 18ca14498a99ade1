#include "varbench/suites/references/survey.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "varbench/core/lanes.hpp"
#include "varbench/estimators/samplers/independent.hpp"
#include "varbench/estimators/samplers/samplers.hpp"
#include "varbench/estimators/samplers/sobol_matrices.hpp"
#include "varbench/estimators/theory/cell_rule.hpp"
#include "varbench/integrands/search/weighted_points.hpp"
#include "varbench/suites/statistics/moments.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// It matches a default run's deepest look, so that a run finds nothing that the survey missed.
constexpr double most_evaluations = 1 << 24;
/// The work allowed, in the unit of Stage::cost.
constexpr double survey_budget = 0x1p32;
/// The error bound in standard errors. Student's t exceeds it once in 50,000 surveys.
constexpr double survey_standard_errors = 5;
/// The difference of two rules is no bound: at a kink, both may err alike.
constexpr double quadrature_safety = 10;
/// The relative error above which a quadrature has not converged.
constexpr double converged_error = 1e-3;

std::unique_ptr<PointSet> open_survey_points(int dimension, Count size) {
  if (dimension > max_sobol_dimension) return independent_sampler().open(dimension, size);
  const SamplerEntry entry = sobol();
  return entry.make(Options(entry.name, entry.options, {}))->open(dimension, size);
}

void note_range(Survey& survey, int count, const double* values) {
  const auto [low, high] = std::ranges::minmax(std::span(values, count));
  survey.lowest = std::min(survey.lowest, low);
  survey.highest = std::max(survey.highest, high);
}

}  // namespace

double affordable_evaluations(const Integrand& integrand) {
  double cost = 4.0 * integrand.dimension();
  for (const Stage& stage : integrand.stages) cost += stage.cost;
  return std::min(survey_budget / cost, most_evaluations);
}

double error_of_replicates(std::span<const double> estimates, double largest_step) {
  return survey_standard_errors * moments_of(estimates).standard_error() + events_surely_seen * largest_step;
}

Integral sharper_of(const Integral& a, const Integral& b) {
  Integral best = b.error < a.error ? b : a;
  const double gap = std::abs(a.value - b.value);
  if (gap > a.error + b.error) best.error = gap + std::max(a.error, b.error);
  return best;
}

Survey survey_by_sampling(const Integrand& integrand, double evaluations) {
  CubeFunction function(integrand);
  const Count size = std::bit_floor(
      static_cast<Count>(std::clamp<double>(evaluations / replicates_of_points, block_padding, max_samples)));
  const double total = static_cast<double>(size) * replicates_of_points;
  const std::unique_ptr<PointSet> points = open_survey_points(function.dimension(), size);
  Block u(function.dimension());
  Survey survey;
  std::vector<double> means(replicates_of_points);
  for (int replicate = 0; replicate < replicates_of_points; ++replicate) {
    points->start(Key().child("reference").child(replicate), size);
    for_blocks(0, size, [&](Indices indices) {
      points->fill(indices, 0, u);
      const double* values = function.evaluate(indices.count, std::as_const(u));
      Lanes sum = 0.0;
      Lanes absolute = 0.0;
      for_lanes(indices.count, [&](int i) {
        // Divided first, so that the sums stay in range wherever the values do.
        const Lanes term = load(values + i) * (1.0 / size);
        sum += term;
        absolute += abs(term);
      });
      for (const double part : to_array(sum)) means[replicate] += part;
      for (const double part : to_array(absolute)) survey.absolute += part / replicates_of_points;
      if (!std::isfinite(survey.absolute)) function.require_finite(indices.count);
      note_range(survey, indices.count, values);
    });
  }
  survey.value = moments_of(means).mean;
  // Where all samples agree, f may yet be 0 on a sliver.
  survey.error =
      error_of_replicates(means, (std::max(survey.highest, 0.0) - std::min(survey.lowest, 0.0)) / total);
  return survey;
}

Survey survey_by_quadrature(const Integrand& integrand, std::array<int, 2> divisions, double evaluations) {
  CubeFunction function(integrand);
  Survey survey;
  const auto evaluate = [&](int count, ConstColumns u, Columns out) {
    std::copy_n(function.evaluate(count, u), count, out[0]);
    note_range(survey, count, out[0]);
  };
  // The start, and the last halving, which may pass the budget.
  const double fixed = std::pow(rule_size, function.dimension()) *
                       (divisions[0] * (function.dimension() == 2 ? divisions[1] : 1) + 2);
  const QuadratureSettings settings{.dimension = function.dimension(),
                                    .divisions = divisions[0],
                                    .second_divisions = divisions[1],
                                    .tolerance = 1e-13,
                                    .budget = static_cast<std::int64_t>(evaluations - fixed)};
  if (settings.budget < 0) return {{.error = HUGE_VAL}};
  static_cast<Integral&>(survey) = integrate_cube(evaluate, settings).integrals.front();
  return survey;
}

Integral sharpened(const Integral& sampled, const std::function<Integral(int)>& on_grid) {
  Integral first;
  for (int grid = 0; grid < quadrature_grids; ++grid) {
    const Integral next = on_grid(grid);
    if (grid == 0) first = next;
    first.error =
        std::max(first.error, quadrature_safety * (next.error + std::abs(next.value - first.value)));
    if (!(first.error < converged_error * first.absolute)) return sampled;
  }
  return sharper_of(sampled, first);
}

Integral full_survey(const Integrand& integrand, double evaluations) {
  const int dimension = CubeFunction(integrand).dimension();
  if (dimension > max_quadrature_dimension) return survey_by_sampling(integrand, evaluations);
  const auto sampling = static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(evaluations / 2)));
  const Survey sampled = survey_by_sampling(integrand, sampling);
  const double each = (evaluations - sampling) / quadrature_grids;
  // About a quarter goes to the start. Neighbouring numbers of divisions share almost no line.
  const auto divisions = static_cast<int>(std::pow(each / 4, 1.0 / dimension) / rule_size);
  return sharpened(sampled, [&](int grid) -> Integral {
    const int own = std::max(divisions - grid, 1 + grid);
    const Survey found = survey_by_quadrature(integrand, {own, own}, each);
    const double slack = 0.01 * (found.highest - found.lowest) + sampled.error;
    const bool missed_a_peak =
        sampled.highest > found.highest + slack || sampled.lowest < found.lowest - slack;
    return {found.value, missed_a_peak ? HUGE_VAL : found.error, found.absolute};
  });
}

}  // namespace varbench
