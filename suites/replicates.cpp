#include "varbench/suites/replicates.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/suites/missed_mass.hpp"
#include "varbench/suites/parallel.hpp"
#include "varbench/suites/statistics/cell_statistics.hpp"

namespace varbench {
namespace {

/// About a tenth of a millisecond: far more than it costs to hand work to another thread.
constexpr double chunk_cost = 1 << 18;

std::optional<double> prediction_for(const Cell& cell, Count samples) {
  try {
    return cell.estimator->made->predicted_variance(*cell.sampler->made, samples);
  } catch (...) {
    return {};  // If the integrand is at fault, the replicates will say so.
  }
}

CellFacts facts_of(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite) {
  const Settings& settings = cell.entry->settings;
  CellFacts facts{.bias_tolerance = settings.bias_tolerance,
                  .target_errors = suite.target_errors,
                  .cells_in_suite = cells_in_suite};
  for (const std::uint64_t samples : cell.sizes) facts.sizes.push_back({samples, settings.replicates});
  if (const Integrand* integrand = cell.integrand->made.get()) {
    facts.exact = integrand->exact;
    facts.exact_error = integrand->exact_error;
    const double scale = std::abs(facts.exact) > facts.exact_error ? std::abs(facts.exact)
                                                                   : integrand->absolute_integral.value_or(0);
    facts.error_scale = scale > 0 ? scale : 1;
    facts.bias_tolerance = std::max(facts.bias_tolerance, integrand->bias_tolerance.value_or(0));
  }
  if (cell.obstacle) return facts;

  const Sampler& sampler = *cell.sampler->made;
  const EstimatorTraits traits = cell.estimator->made->traits();
  facts.expected_bias = traits.expected_bias;
  facts.oracle = traits.oracle;
  facts.deterministic = sampler.traits().deterministic;
  facts.prefers_power_of_two = sampler.traits().prefers_power_of_two;
  if (traits.has_monte_carlo_rate && sampler.traits().theory == SamplerTraits::Theory::independent) {
    facts.limiting_rate = monte_carlo_rate;
  }
  facts.missed_mass = [&cell](const SamplesSeen& seen) { return missed_mass(cell, seen); };
  for (CellSize& size : facts.sizes) {
    size.available = sampler.replicates_available(static_cast<Count>(size.samples));
    size.predicted_variance = prediction_for(cell, static_cast<Count>(size.samples));
  }
  return facts;
}

}  // namespace

CellResult run_cell(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite, Progress& progress) {
  double uncounted = cell.cost();
  const auto draw = [&](std::uint64_t samples, std::uint64_t first, std::span<Estimate> out) {
    if (cell.obstacle.failure) std::rethrow_exception(cell.obstacle.failure);
    const Key key = cell.key(suite.seed, samples);
    const auto chunk = static_cast<std::size_t>(std::ceil(chunk_cost / cell.replicate_cost(samples)));
    const std::size_t chunks = (out.size() + chunk - 1) / chunk;
    // Replicates that confirm a finding are beyond the cell's cost.
    const double counted =
        std::min(uncounted, cell.replicate_cost(samples) * static_cast<double>(out.size()));
    uncounted -= counted;
    std::vector<std::unique_ptr<Run>> runs(worker_count());
    for_each_in_parallel(chunks, [&](std::size_t index, int worker) {
      if (!runs[worker]) runs[worker] = cell.prepare(samples);
      for (std::size_t i = index * chunk; i < std::min((index + 1) * chunk, out.size()); ++i) {
        out[i] = runs[worker]->estimate(key.for_replicate(first + i));
      }
      progress.advance(counted / static_cast<double>(chunks));
    });
  };
  CellResult result = measure_cell(facts_of(cell, suite, cells_in_suite), draw);
  progress.advance(uncounted);
  result.warnings.insert(result.warnings.end(), cell.warnings.begin(), cell.warnings.end());
  result.id = cell.id;
  result.integrand = cell.integrand->choice.id;
  result.estimator = cell.estimator->choice.id;
  result.sampler = cell.sampler->choice.id;
  return result;
}

}  // namespace varbench
