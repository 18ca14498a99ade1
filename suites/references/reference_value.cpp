#include "varbench/suites/references/reference_value.hpp"

#include <bit>
#include <bitset>

#include "varbench/estimators/samplers/independent.hpp"
#include "varbench/estimators/samplers/samplers.hpp"
#include "varbench/estimators/samplers/sobol_matrices.hpp"
#include "varbench/estimators/theory/cell_rule.hpp"
#include "varbench/estimators/theory/quadrature.hpp"
#include "varbench/integrands/search/search.hpp"
#include "varbench/integrands/techniques/cube_function.hpp"
#include "varbench/suites/diagnosis/missed_mass.hpp"
#include "varbench/suites/statistics/moments.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// As many as a default cell's confirmation of a bias draws, so it finds no mass that the reference missed.
constexpr double most_evaluations = 1 << 24;
/// The work allowed, and that of an axis of the search's density, in the unit of Stage::cost.
constexpr double survey_budget = 0x1p32;
constexpr double cost_of_an_axis = 64;
/// The first survey is this many times smaller than the whole. The last aims for this relative error.
constexpr double rough_divisor = 64;
constexpr double error_of_enough = 5e-3;
/// Scores are cut off at no less than this many times their mean. A declared technique may be the very thing
/// under test, so it counts only on far higher peaks than a search does.
constexpr double least_searched_peak = 8;
constexpr double least_declared_peak = 256;
/// The error bound in standard errors. Student's t exceeds it once in 50,000 surveys.
constexpr double survey_standard_errors = 5;
constexpr int quadrature_grids = 3;
/// The factor on a quadrature's error estimate, the difference of two rules, as at a kink both may err alike.
/// It counts twice where a formula's ample budget does not bring convergence, as on the rounding noise of f.
constexpr double quadrature_safety = 32;

/// f, but 0 where it is NaN and no declared technique ever samples. A payoff times a normal density is
/// infinity times 0 in the far tails, which only the base technique of an unbounded axis reaches.
SharedFunction without_unsampled_nan(const Stage& stage) {
  return followed_by(stage.function, [&](int count, ConstColumns x, double* values) {
    if (std::none_of(values, values + count, [](double value) { return std::isnan(value); })) return;
    std::bitset<block_size> is_sampled;
    for (Column pdf; const Technique& technique : stage.techniques) {
      technique.warp->pdf(count, {}, x, pdf);
      for (int i = 0; i < count; ++i) is_sampled[i] = is_sampled[i] || pdf[i] > 0;
    }
    for (int i = 0; i < count; ++i) values[i] = std::isnan(values[i]) && !is_sampled[i] ? 0 : values[i];
  });
}

/// The integral of f / pdf under the base techniques.
struct Survey : Integral {
  /// The part of `absolute` that was taken from other points.
  double excess = 0;
  double highest_score = 0;
};

/// Randomised quasi-Monte Carlo, whose error independent replicates measure. Scores are cut off at `limit`.
/// The mass beyond the highest score is taken from `others`, another sample of f. Throws NonFinite.
Survey survey_by_sampling(const Integrand& integrand, double evaluations, const PointCloud& others,
                          double limit) {
  CubeFunction function(integrand);
  const Count size = std::bit_floor(
      static_cast<Count>(std::clamp<double>(evaluations / replicates_of_points, block_padding, max_samples)));
  const double total = static_cast<double>(size) * replicates_of_points;
  const SamplerEntry entry = function.dimension() > max_sobol_dimension ? independent() : sobol();
  const auto sampler = entry.make(Options(entry.name, entry.options, {}));
  const std::unique_ptr<PointSet> points = sampler->open(function.dimension(), size);
  Block u(function.dimension());
  Survey survey;
  std::vector<double> means(replicates_of_points);
  std::vector<double> cut_off(replicates_of_points);
  for (int replicate = 0; replicate < replicates_of_points; ++replicate) {
    points->start(Key().child("reference").child(replicate), size);
    for_blocks(0, size, [&](Indices indices) {
      points->fill(indices, 0, u);
      const double* scores = function.evaluate(indices.count, std::as_const(u));
      function.require_finite(indices.count);
      for (const double score : std::span(scores, indices.count)) {
        // Divided first, so that the sums stay in range wherever the scores do.
        const double truncated = std::clamp(score, -limit, limit);
        means[replicate] += truncated * (1.0 / size);
        cut_off[replicate] += std::abs(score - truncated) * (1.0 / size);
        survey.absolute += std::abs(truncated) * (1 / total);
        survey.highest_score = std::max(survey.highest_score, std::abs(truncated));
      }
    });
  }
  double largest_excess = 0;
  const std::vector<double> pdfs = pdfs_at(others, {&integrand.stages[0].base});
  for (std::size_t i = 0; i < others.size(); ++i) {
    const double share = 1 - survey.highest_score * pdfs[i] / std::abs(others[i].f);
    const double excess = share > 0 ? share * others[i].mass : 0;
    means[i % replicates_of_points] += replicates_of_points * excess;
    survey.excess += std::abs(excess);
    largest_excess = std::max(largest_excess, std::abs(excess));
  }
  survey.absolute += survey.excess;
  // The replicates say nothing of a sliver that all of them missed, so a few more extreme points are allowed.
  const Moments moments = moments_of(means);
  survey.value = moments.mean;
  survey.error = survey_standard_errors * (moments.standard_error() + largest_excess) +
                 events_surely_seen * survey.highest_score / total;
  // What was cut off may show a peak that the other points lack.
  const Moments lost = moments_of(cut_off);
  if (lost.mean - surely_within * lost.standard_error() > survey.excess)
    survey.error += lost.mean + surely_within * lost.standard_error() - survey.excess;
  return survey;
}

/// A quadrature's own error knows only what its nodes saw, so this one also covers how unlike grids differ.
Survey survey_by_quadrature(const Integrand& integrand, double evaluations) {
  CubeFunction function(integrand);
  const int dimension = function.dimension();
  Survey first;
  const auto evaluate = [&](int count, ConstColumns u, Columns out) {
    std::copy_n(function.evaluate(count, u), count, out[0]);
    for (int i = 0; i < count; ++i) first.highest_score = std::max(first.highest_score, std::abs(out[0][i]));
  };
  const double each = evaluations / quadrature_grids;
  const auto most_divisions = static_cast<int>(std::sqrt(each) / 2 / (dimension == 2 ? rule_size : 1));
  for (int grid = 0; grid < quadrature_grids && first.error <= first.absolute; ++grid) {
    // Neighbouring numbers of divisions share almost no line.
    const int divisions = std::max(most_divisions - grid, 1 + grid);
    // The start, and the last halving, which may pass the budget.
    const double fixed = std::pow(rule_size, dimension) * (std::pow(divisions, dimension) + 2);
    if (fixed > each) return {{.error = HUGE_VAL}};
    const Quadrature next = integrate_cube(evaluate, {.dimension = dimension,
                                                      .divisions = divisions,
                                                      .tolerance = 1e-13,
                                                      .budget = std::llround(each - fixed)});
    const Integral& found = next.integrals[0];
    if (grid == 0) first = {found, 0, first.highest_score};
    const double safety = std::pow(quadrature_safety, next.converged || integrand.is_costly ? 1 : 2);
    first.error = std::max(first.error, safety * (found.error + std::abs(found.value - first.value)));
  }
  return first;
}

/// Past an error of a quarter of the integral of |f|, the bound rests on a few points.
bool is_usable(const Integral& found) { return found.error < found.absolute / 4; }

/// Samples with the base technique, or with the search's density or a declared technique if that does better.
Survey integral_of(const Integrand& integrand, const Search& search, double least_peak, double evaluations,
                   double asked) {
  const double unknown = total_size(search.unknown);
  if (std::isinf(unknown)) return {{.error = unknown}};
  const double total = total_size(search.points);
  // A user who allows more than the usual evaluations allows more work in proportion.
  const double generosity = std::max(evaluations / affordable_evaluations(integrand), 1.0);
  const auto survey = [&](const Integrand& drawn, double count) {
    count = std::max<double>(std::min(count, generosity * affordable_evaluations(drawn)), block_size);
    evaluations -= count;
    // Scores are capped, since the search's points measure the mass of high peaks with less variance.
    const double limit = std::max(search.typical_mass * count / least_peak, total * least_peak);
    Survey found = survey_by_sampling(drawn, count, search.points, total > 0 ? limit : HUGE_VAL);
    found.error += unknown;
    return found;
  };
  const double rough = evaluations / rough_divisor;
  Integrand chosen = integrand;
  Survey best = survey(chosen, rough);
  std::vector<Technique> others;
  if (2 * best.excess > best.absolute) others = integrand.stages[0].techniques;
  if (!search.fits.empty() &&
      (best.error > error_of_enough * total || std::isfinite(search.least_narrow_mass)))
    others = {density_of(search.fits, search.whole.domain)};
  for (const Technique& technique : others) {
    Integrand drawn{integrand.stages};
    drawn.stages[0].base = technique;
    drawn.stages[0].cost += cost_of_an_axis * static_cast<double>(search.fits.size()) * drawn.dimension();
    try {
      const Survey next = survey(drawn, rough / static_cast<double>(others.size()));
      // Where two surveys disagree, the lower has missed some mass.
      const bool disagree = std::abs(next.absolute - best.absolute) > next.error + best.error;
      if (disagree ? next.absolute > best.absolute : next.error < best.error)
        std::tie(chosen, best) = std::pair(drawn, next);
    } catch (const NonFinite&) {
      continue;  // It came so near a pole as to hit it.
    }
  }
  const bool has_quadrature = CubeFunction(integrand).dimension() <= max_quadrature_dimension;
  const double needed = 2 * rough * std::pow(best.error / (error_of_enough * best.absolute), 2);
  const double count = std::fmin(std::max(needed, 2 * asked), evaluations / (has_quadrature ? 2 : 1));
  if (count >= 2 * std::max<double>(rough, block_size)) best = survey(chosen, count);
  // Only the samples check the quadrature, and they cannot if a narrow term's mass is below their error.
  if (!has_quadrature || !is_usable(best) || search.least_narrow_mass < 2 * best.error) return best;
  const Survey sharp = survey_by_quadrature(integrand, evaluations);
  const bool agrees =
      std::abs(sharp.value - best.value) < best.error && 2 * sharp.highest_score > best.highest_score;
  return agrees && sharp.error < best.error ? sharp : best;
}

FoundReference judged(const Integral& found, const Integrand& integrand) {
  if (is_usable(found)) {
    if (std::abs(found.value) > found.error) return {Reference{found.value, found.error}};
    return {Reference{0, found.error + std::abs(found.value), found.absolute}};
  }
  const char* reason = std::isinf(found.error)
                           ? "the search cannot bound a part of the integral, which may be infinite"
                       : found.absolute == 0 ? "f was 0 at every point tried"
                                             : "a few points dominate the integral, which may be infinite";
  return {{},
          fmt::format("{}; give `exact`, {}or a technique that aims at where f is large", reason,
                      integrand.is_costly ? "more evaluations in `reference`, " : "")};
}

}  // namespace

double affordable_evaluations(const Integrand& integrand) {
  double cost = 2.0 * integrand.dimension();
  for (const Stage& stage : integrand.stages) cost += stage.cost;
  return std::min(survey_budget / cost, most_evaluations);
}

bool needs_computing(const std::optional<Reference>& given) {
  return !given || (std::abs(given->value) <= given->error && !given->absolute_integral);
}

FoundReference find_reference(const Integrand& integrand, double evaluations,
                              std::span<const TechniqueFault> wrong_pdfs, double asked) try {
  if (!needs_computing(integrand.reference)) return {integrand.reference};
  if (std::isinf(evaluations)) evaluations = affordable_evaluations(integrand);
  if (evaluations < 2.0 * block_size * static_cast<double>(1 + integrand.technique_names().size()))
    return {integrand.reference, "it is allowed too few evaluations; give `exact`, or more in `reference`"};
  if (const Search* search = integrand.search && !integrand.reference ? integrand.search() : nullptr) {
    const Survey found = integral_of({{search->whole}}, *search, least_searched_peak, evaluations, asked);
    if (is_usable(found) || !search->unknown.empty() || integrand.technique_names().empty())
      return judged(found, integrand);
  }
  const double few = evaluations / rough_divisor;
  const Search aimed{.points = points_of_techniques(integrand, few)};
  evaluations -= static_cast<double>(aimed.points.size());
  if (std::optional<Reference> zero = integrand.reference) {
    const double absolute = survey_by_sampling(integrand, few, aimed.points, HUGE_VAL).absolute;
    if (std::isnormal(absolute)) zero->absolute_integral = absolute;
    return {zero};
  }
  // A reference that rested on a wrong pdf would blame every sound estimator.
  Integrand trusted = integrand;
  if (!wrong_pdfs.empty()) trusted.stages[0].techniques.clear();
  if (!integrand.is_staged() && !trusted.stages[0].techniques.empty())
    trusted.stages[0].function = without_unsampled_nan(integrand.stages[0]);
  const Survey found = integral_of(trusted, aimed, least_declared_peak, evaluations, asked);
  if (found.excess > found.error && !wrong_pdfs.empty())
    return {{}, fmt::format("it would rest on {}, or give `exact`", wrong_pdfs.front().warning.message)};
  return judged(found, integrand);
} catch (const NonFinite& error) {
  return {integrand.reference, fmt::format("{}; make f finite there", error.what())};
}

}  // namespace varbench
