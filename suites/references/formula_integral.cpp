#include "varbench/suites/references/formula_integral.hpp"

#include <algorithm>
#include <set>

#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/search/axis_map.hpp"

namespace varbench {
namespace {

/// A first survey, this many times smaller, tells whether its relative error is small enough.
constexpr double rough_divisor = 16;
constexpr double error_of_enough = 5e-3;
/// A term that rests on a few points may be far larger than they show, which other terms would conceal.
constexpr double understatement_of_few_points = 16;
/// A quadrature's lines on a bounded axis, and the factor between those on an endless one.
constexpr int usual_lines = 12;

constexpr Integral no_integral{.error = HUGE_VAL};

Integral operator+(const Integral& a, const Integral& b) {
  return {a.value + b.value, a.error + b.error, a.absolute + b.absolute};
}

/// The mass of the points at which a sample of `base` would score over `seen`, by f or else by the term's
/// part.
Integral mass_above(double seen, const Technique& base, const PointCloud& cloud,
                    Column WeightedPoints::* score) {
  std::vector<double> estimates(replicates_of_points);
  Integral sum;
  double largest = 0;
  for (const WeightedPoints& points : cloud) {
    Column pdf;
    base.warp->pdf(block_size, {}, points.x, pdf);
    for (int i = 0; i < block_size; ++i) {
      if (!(std::abs((points.*score)[i]) > seen * pdf[i])) continue;
      const double mass = points.mass(i);
      estimates[i % replicates_of_points] += replicates_of_points * mass;
      sum = sum + Integral{mass, 0, std::abs(mass)};
      largest = std::max(largest, std::abs(mass));
    }
  }
  sum.error = error_of_replicates(estimates, largest / 4);
  return sum;
}

bool is_enough(const Integral& found) { return found.error < error_of_enough * found.absolute; }
double largest_of(const Survey& survey) { return std::max(survey.highest, -survey.lowest); }

/// Samples f. What would score more than any sample did is taken from the search's points.
Integral by_base(const Search& search, const Integrand& integrand, bool trusts_a_technique,
                 double evaluations) {
  const Survey sampled = survey_by_sampling(integrand, evaluations);
  const Technique& base = integrand.stages.front().base;
  Integral total = sampled;
  for (const SearchedTerm& term : search.terms)
    total = total + mass_above(largest_of(sampled), base, term.points, &WeightedPoints::f);
  for (const UnknownMass& unknown : search.unknown) {
    Column pdf;
    base.warp->pdf(1, {}, repeated_point(unknown.x), pdf);
    // Only a declared technique can follow what the search cannot.
    if (!trusts_a_technique || std::abs(unknown.f) > largest_of(sampled) * pdf[0])
      total.error += unknown.mass;
  }
  return total;
}

/// The same for each term's part, with its fitted technique; or its descents alone, if they do better.
Integral by_terms(const Search& search, double evaluations) try {
  Integral total;
  for (const SearchedTerm& term : search.terms) {
    const Technique& base = term.stage.base;
    const auto sampled_with = [&](double count) {
      const Survey sampled = survey_by_sampling({{term.stage}}, count);
      return sampled + mass_above(largest_of(sampled), base, term.points, &WeightedPoints::part);
    };
    const Integral descents =
        term.is_by_descents ? mass_above(0, base, term.points, &WeightedPoints::part) : no_integral;
    Integral found = no_integral;
    for (double count = evaluations / rough_divisor / 4; count <= evaluations && !is_enough(found);
         count *= 4)
      found = sharper_of(sampled_with(count), descents);
    if (!is_usable(found)) found.error *= understatement_of_few_points;
    total = total + found;
  }
  for (const UnknownMass& unknown : search.unknown) total.error += unknown.mass;
  return total;
} catch (const NonFinite&) {
  return no_integral;  // A fitted technique can come so near a pole as to hit it.
}

/// Quadrature on a grid whose lines pass through this grid's share of the landmarks.
Integral on_landmarks(const Search& search, int grid, double evaluations) {
  const int usual = usual_lines + grid;
  std::vector<AxisMap> maps;
  std::array<int, 2> cells{};
  for (const auto [low, high] : search.whole.domain.bounds) {
    const double origin = std::isfinite(low) ? low : std::isfinite(high) ? high : 0;
    std::set<double> own{low, origin, high};
    for (int k = 1; k < usual && std::isfinite(high - low); ++k)
      own.insert(std::lerp(low, high, 1.0 * k / usual));
    for (std::size_t k = grid; k < search.landmarks.size(); k += quadrature_grids) {
      const double x = *own.insert(search.landmarks[k][maps.size()]).first;
      for (double distance = 1; std::isinf(high - low) && distance < std::abs(x - origin); distance *= usual)
        own.insert(origin + std::copysign(distance, x - origin));
    }
    cells[maps.size()] = static_cast<int>(own.size()) - 1;
    maps.push_back(AxisMap::between(std::vector(own.begin(), own.end())));
  }
  Integrand on_grid{{search.whole}};
  on_grid.stages[0].base = product_technique(std::move(maps));
  return survey_by_quadrature(on_grid, cells, evaluations);
}

}  // namespace

Integral formula_integral(const Search& search, const Integrand& mixed, bool trusts_a_technique,
                          double evaluations, double asked) {
  // The techniques of several stages cannot draw for the single stage that the search knows.
  const Integrand integrand = mixed.is_staged() ? Integrand{{search.whole}} : mixed;
  trusts_a_technique &= !mixed.is_staged();
  const Integral rough = by_base(search, integrand, trusts_a_technique, evaluations / rough_divisor);
  const double each = evaluations / std::max<double>(2, static_cast<double>(search.terms.size()) / 2);
  const Integral fitted = is_enough(rough) ? no_integral : by_terms(search, each);
  Integral best = sharper_of(rough, fitted);
  if (is_usable(best) && search.whole.domain.dimension() <= max_quadrature_dimension)
    best = sharpened(best,
                     [&](int grid) { return on_landmarks(search, grid, evaluations / rough_divisor * 2); });
  const double count = is_enough(rough) ? std::min(2 * asked, evaluations) : evaluations;
  if (best.error < rough.error / rough_divisor * 2 || count < evaluations / rough_divisor * 2) return best;
  return sharper_of(by_base(search, integrand, trusts_a_technique, count), fitted);
}

}  // namespace varbench
