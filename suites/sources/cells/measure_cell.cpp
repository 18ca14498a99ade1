#include "varbench/suites/sources/cells/measure_cell.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "varbench/core/parallel.hpp"
#include "varbench/suites/diagnosis/missed_mass.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/statistics/convergence.hpp"

namespace varbench {
namespace {

/// The work in one parallel task: about 0.1 ms, far more than it costs to hand it to another thread.
constexpr double chunk_cost = 1 << 18;

std::optional<double> prediction_for(const Cell& cell, Count samples) {
  try {
    return cell.estimator->made->predicted_variance(*cell.sampler->made, samples);
  } catch (...) {
    return {};  // If the integrand is at fault, the replicates will say so.
  }
}

bool can_prepare(const Cell& cell, std::uint64_t samples) try {
  cell.prepare(samples);
  return true;
} catch (...) {
  return false;
}

/// The smallest size that the estimator accepts, by bisection.
std::uint64_t fewest_samples_of(const Cell& cell) {
  if (can_prepare(cell, 1)) return 1;
  const auto sizes = std::views::iota(Count{1}, static_cast<Count>(cell.sizes.front()));
  return 1 + (std::ranges::partition_point(sizes, [&](Count size) { return !can_prepare(cell, size); }) -
              sizes.begin());
}

CellFacts facts_of(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite) {
  const Settings& settings = cell.entry->settings;
  CellFacts facts{.integrand = cell.integrand->choice.id,
                  .estimator = cell.estimator->choice.id,
                  .sampler = cell.sampler->choice.id,
                  .bias_tolerance = settings.bias_tolerance,
                  .target_errors = suite.target_errors,
                  .probes = suite.probes,
                  .cells_in_suite = cells_in_suite,
                  .warnings = cell.warnings};
  for (const std::uint64_t samples : cell.sizes) facts.sizes.push_back({samples, settings.replicates});
  if (const Integrand* integrand = cell.integrand->made.get()) {
    facts.reference = integrand->reference;
    facts.bias_tolerance = std::max(facts.bias_tolerance, integrand->bias_tolerance.value_or(0));
  }
  if (cell.obstacle) return facts;

  const Sampler& sampler = *cell.sampler->made;
  const EstimatorTraits traits = cell.estimator->made->traits();
  facts.expected_bias = traits.expected_bias;
  facts.bias_vanishes = traits.bias_vanishes;
  facts.bias_tolerance =
      std::max({facts.bias_tolerance, traits.bias_tolerance, sampler.traits().bias_tolerance});
  facts.oracle = traits.oracle;
  facts.deterministic = sampler.traits().deterministic;
  facts.prefers_power_of_two = sampler.traits().prefers_power_of_two;
  if (traits.has_monte_carlo_rate && sampler.traits().theory == SamplerTraits::Theory::independent) {
    facts.limiting_rate = monte_carlo_rate;
  }
  for (CellSize& size : facts.sizes) {
    size.available = sampler.replicates_available(static_cast<Count>(size.samples));
    size.predicted_variance = prediction_for(cell, static_cast<Count>(size.samples));
  }
  // A black box accepts any size, and may abort or overspend at a tiny one. A file's sizes are not ours to
  // try.
  if (!traits.brings_own_points && !facts.sizes.front().available)
    facts.fewest_samples = fewest_samples_of(cell);
  return facts;
}

class CellReplicates final : public ReplicateSource {
 public:
  CellReplicates(const Cell& cell, std::uint64_t seed, Progress& progress, SharedReplicates& shared)
      : cell_(cell), seed_(seed), progress_(progress), shared_(shared), uncounted_(cell.cost()) {}
  ~CellReplicates() override { progress_.advance(uncounted_); }

  Replicates draw(std::uint64_t samples, std::uint64_t first, std::uint64_t count) override {
    std::vector<Estimate> out(count);
    if (cell_.obstacle.failure) std::rethrow_exception(cell_.obstacle.failure);
    const Key key = cell_.key(seed_, samples);
    const auto chunk = static_cast<std::size_t>(std::ceil(chunk_cost / cell_.replicate_cost(samples)));
    const std::size_t chunks = (out.size() + chunk - 1) / chunk;
    const double counted =
        std::min(uncounted_, cell_.replicate_cost(samples) * static_cast<double>(out.size()));
    if (first == 0 && shared_.take(cell_, samples, out)) return {samples, std::move(out)};
    if (first == 0) shared_.expect(cell_, samples, out.size());
    uncounted_ -= counted;
    std::vector<std::unique_ptr<Run>> runs(worker_count());
    for_each_in_parallel(chunks, [&](std::size_t index, int worker) {
      if (!runs[worker]) runs[worker] = first == 0 ? shared_.prepare(cell_, samples) : cell_.prepare(samples);
      for (std::size_t i = index * chunk; i < std::min((index + 1) * chunk, out.size()); ++i) {
        out[i] = runs[worker]->estimate(key.for_replicate(first + i));
      }
      progress_.advance(counted / static_cast<double>(chunks));
    });
    return {samples, std::move(out)};
  }

  bool can_draw(std::uint64_t samples) const override { return can_prepare(cell_, samples); }

  MissedMass missed_mass(const SamplesSeen& seen) const override {
    if (!cell_.integrand->made->f_is_whole()) return {};
    return varbench::missed_mass(*cell_.integrand->made, *cell_.estimator->made, seen);
  }

 private:
  const Cell& cell_;
  std::uint64_t seed_;
  Progress& progress_;
  SharedReplicates& shared_;
  /// What the progress line has yet to count of the cell's cost, which leaves out confirmations and probes.
  double uncounted_;
};

}  // namespace

CellEvidence measure_cell(const Cell& cell, const Suite& suite, std::uint64_t cells_in_suite,
                          Progress& progress, SharedReplicates& shared) {
  CellReplicates source(cell, suite.seed, progress, shared);
  return draw_evidence(facts_of(cell, suite, cells_in_suite), source);
}

}  // namespace varbench
