#include "varbench/suites/diagnosis/missed_mass.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/search/fit.hpp"
#include "varbench/integrands/search/search.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

constexpr int blocks_of_a_technique = 64;
/// A mass is estimated from random points, and may be off by this many standard errors.
constexpr double noise_of_points = 3;
/// An event that is due this often is seen once in 1,000 runs.
constexpr double events_surely_missed = 0.001;

using TechniqueList = std::vector<const Technique*>;

/// The part of the domain around one point of an importance sample.
struct UnseenPart {
  /// What a sample of the cell would score there, with the sign that is missing taken as positive.
  double contribution = 0;
  /// The probability that a sample of the cell lands there.
  double chance = 0;
};

Column mean_pdf(const TechniqueList& techniques, ConstColumns state, ConstColumns x) {
  Column mean;
  Column pdf;
  for (const Technique* technique : techniques) {
    technique->warp->pdf(block_size, state, x, pdf);
    for (int i = 0; i < block_size; ++i) mean[i] += pdf[i] / static_cast<double>(techniques.size());
  }
  return mean;
}

/// The pdf of a cell's samples, on a block of points of all stages.
using CellPdf = std::function<Column(ConstColumns x)>;

/// The cell is taken to share the samples of each stage equally among its techniques there.
Column staged_pdf(const Integrand& integrand, const TechniqueList& sampled, const Search& found,
                  ConstColumns whole) {
  Column product;
  product.values.fill(1);
  Block state;
  for (std::size_t index = 0; const Stage& stage : integrand.stages) {
    Block x(stage.domain.coordinates());
    for (int k = 0; const int axis : found.stage_axes[index++]) std::copy_n(whole[axis], block_size, x[k++]);
    TechniqueList own = stage.all_techniques();
    std::erase_if(own, [&](const Technique* one) {
      return std::ranges::count(sampled, one->warp, &Technique::warp) == 0;
    });
    if (own.empty()) own = {&stage.base};
    const Column pdf = mean_pdf(own, std::as_const(state), std::as_const(x));
    for (int i = 0; i < block_size; ++i) product[i] *= pdf[i];
    Block next(stage.next_state_size);
    Block unused(2);
    stage.function->evaluate(block_size, std::as_const(state), std::as_const(x),
                             {unused[0], unused[1], next});
    state = std::move(next);
  }
  return product;
}

bool is_unseen(double contribution, const SamplesSeen& seen) {
  return contribution > 2 * seen.largest_contribution;
}

/// An importance sample of f from all of the stage's techniques, with the balance heuristic's weights.
PointCloud points_of_techniques(const Stage& stage) {
  const TechniqueList all = stage.all_techniques();
  PointCloud cloud;
  for (const Technique* technique : all) {
    const auto weigh = [&](WeightedPoints& points) {
      const Column pdf = mean_pdf(all, {}, std::as_const(points.x));
      stage.function->evaluate(block_size, {}, std::as_const(points.x), {.added = points.f});
      points.part = points.f;
      for (int i = 0; i < block_size; ++i) {
        const double total = static_cast<double>(all.size()) * blocks_of_a_technique * block_size;
        points.volume[i] = std::isfinite(points.volume[i]) ? 1 / (pdf[i] * total) : 0;
      }
    };
    const Key key = Key().child("missed mass").child(technique->name);
    std::ranges::move(draw_points(*technique, blocks_of_a_technique, stage.domain, weigh, key),
                      std::back_inserter(cloud));
  }
  return cloud;
}

/// Adds the points that would score far more than was seen.
void add_unseen_parts(const PointCloud& cloud, const CellPdf& pdf_of_cell, const SamplesSeen& seen,
                      std::vector<UnseenPart>& parts) {
  for (const WeightedPoints& points : cloud) {
    const Column pdf = pdf_of_cell(points.x);
    for (int i = 0; i < block_size; ++i) {
      const UnseenPart part{seen.missing_sign * points.f[i] / pdf[i], pdf[i] * points.mass(i) / points.f[i]};
      if (std::isfinite(part.contribution * part.chance) && is_unseen(part.contribution, seen))
        parts.push_back(part);
    }
  }
}

MissedMass mass_in(std::vector<UnseenPart> parts, const SamplesSeen& seen) {
  std::ranges::sort(parts, std::greater(), &UnseenPart::contribution);
  // The most mass that a region can hold if it is due this many samples, moved by so many standard errors.
  const auto mass_within = [&](double events, double standard_errors) {
    double chance = events / seen.count;
    double mass = 0;
    double error = 0;
    for (const UnseenPart& part : parts) {
      const double taken = std::min(part.chance, chance);
      mass += taken * part.contribution;
      error = std::hypot(error, taken * part.contribution);
      chance -= taken;
    }
    return std::max(mass + standard_errors * error, 0.0);
  };
  return {.surely = mass_within(events_surely_missed, -noise_of_points),
          .possibly = mass_within(events_surely_seen, noise_of_points)};
}

MissedMass missed_in_search(const Search& search, const CellPdf& pdf_of_cell, const SamplesSeen& seen) {
  std::vector<UnseenPart> parts;
  for (const SearchedTerm& term : search.terms) add_unseen_parts(term.points, pdf_of_cell, seen, parts);
  MissedMass missed = mass_in(std::move(parts), seen);
  for (const UnknownMass& unknown : search.unknown) {
    if (is_unseen(seen.missing_sign * unknown.f / pdf_of_cell(repeated_point(unknown.x))[0], seen))
      missed.possibly += unknown.mass;
  }
  return missed;
}

}  // namespace

MissedMass missed_mass(const Integrand& integrand, const Estimator& estimator, const SamplesSeen& seen) try {
  const TechniqueList sampled = estimator.techniques().drawn_from;
  if (sampled.empty()) return {};
  const Search* search = integrand.search ? integrand.search() : nullptr;
  const CellPdf pdf_of_cell = [&](ConstColumns x) {
    return integrand.is_staged() ? staged_pdf(integrand, sampled, *search, x) : mean_pdf(sampled, {}, x);
  };
  const MissedMass searched = search != nullptr ? missed_in_search(*search, pdf_of_cell, seen) : MissedMass();
  if (integrand.is_staged() || integrand.stages.front().techniques.empty()) return searched;
  std::vector<UnseenPart> parts;
  add_unseen_parts(points_of_techniques(integrand.stages.front()), pdf_of_cell, seen, parts);
  const MissedMass aimed_at = mass_in(std::move(parts), seen);
  return {std::max(searched.surely, aimed_at.surely), std::max(searched.possibly, aimed_at.possibly)};
} catch (...) {
  return {};  // A technique that throws fails its own cells, and no others.
}

}  // namespace varbench
