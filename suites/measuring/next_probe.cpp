#include "varbench/suites/measuring/next_probe.hpp"

#include <algorithm>
#include <bit>

#include "varbench/estimators/samplers/sampler.hpp"
#include "varbench/suites/statistics/convergence.hpp"

namespace varbench {
namespace {

/// Probes may cost this many times what the suite asks of the cell. With the default sizes and replicates,
/// that reaches N = 131,072.
constexpr double probe_budget_factor = 4.3;
/// With this many normal replicates, the 95% interval of an RMSE is about 30% either way.
constexpr std::uint64_t fewest_probe_replicates = 24;
/// A small probe takes more replicates, up to this share of the budget.
constexpr double small_probe_share = 1.0 / 30;
/// A bracket is narrowed until its ends are this close, as the default sizes are.
constexpr std::uint64_t widest_bracket = 4;
/// A probe whose variance rests on a few replicates is drawn again, up to twice, with this many times as
/// many.
constexpr std::uint64_t repeat_factor = 4;

/// Probes are powers of two, at which nets and lattices are at their best.
class ProbeChoice {
 public:
  ProbeChoice(const CellFacts& facts, const CellResult& cell, const ProbeHistory& history)
      : cell_(cell), history_(history), sizes_(all_sizes(cell)), replicates_(facts.sizes.front().replicates) {
    for (const CellSize& size : facts.sizes)
      budget_ += probe_budget_factor * Probe{size.samples, size.replicates}.cost();
  }

  std::optional<Probe> towards(const std::optional<SamplesNeeded>& needed) const {
    if (!needed) return cell_.verdict == Verdict::biased ? std::nullopt : look_ahead();
    const auto size = [](const Measurement* measurement) {
      return static_cast<double>(measurement->samples);
    };
    const auto reached = std::ranges::lower_bound(sizes_, needed->samples.value, {}, size);
    if (reached == sizes_.end()) return upwards(needed->samples);
    const std::uint64_t samples = (*reached)->samples;
    if (reached == sizes_.begin())
      return needed->extrapolated ? below(samples, cell_.fewest_samples.value_or(samples)) : again(**reached);
    if (samples > widest_bracket * reached[-1]->samples) return below(samples, reached[-1]->samples + 1);
    return again(**reached);
  }

 private:
  Probe probe_at(std::uint64_t samples) const {
    const auto share = static_cast<std::uint64_t>(small_probe_share * budget_ / Probe{samples, 1}.cost());
    return {samples, std::min(std::max(share, fewest_probe_replicates), replicates_)};
  }

  std::optional<Probe> if_possible(const Probe& probe) const {
    if (probe.samples > max_samples || history_.barred.contains(probe.samples)) return {};
    return history_.cost + probe.cost() <= budget_ ? std::optional(probe) : std::nullopt;
  }

  /// Halving skips no size at which a pilot or a lattice does badly. All of it costs no more than the size
  /// that it starts from, so it needs no budget.
  std::optional<Probe> below(std::uint64_t samples, std::uint64_t fewest) const {
    while (samples > fewest) {
      samples = std::max(std::bit_floor(samples - 1), fewest);
      if (!history_.barred.contains(samples)) return probe_at(samples);
    }
    return {};
  }

  /// The sizes from `top` down to those that the cell has, a widest bracket apart. Empty if the budget does
  /// not cover them all.
  std::vector<Probe> steps_up_to(std::uint64_t top) const {
    std::vector<Probe> steps;
    double cost = history_.cost;
    for (std::uint64_t samples = top; samples > sizes_.back()->samples; samples /= widest_bracket) {
      if (history_.barred.contains(samples) && samples < top) continue;
      cost += steps.emplace_back(probe_at(samples)).cost();
    }
    return cost <= budget_ && if_possible(steps.front()) ? steps : std::vector<Probe>();
  }

  /// The lowest step comes first: it is cheap, and tells better where the costly ones should lie.
  std::optional<Probe> upwards(const Interval& needed) const {
    if (cell_.findings.probe_failed) return {};
    std::vector<Probe> steps;
    double reach = 0;
    for (std::uint64_t top = std::bit_ceil(sizes_.back()->samples + 1);
         top <= max_samples && reach < needed.value; top *= 2) {
      if (std::vector<Probe> possible = steps_up_to(top); !possible.empty()) {
        steps = std::move(possible);
        reach = static_cast<double>(top);
      }
    }
    if (reach >= needed.value) return steps.back();
    return reach >= needed.low ? look_ahead() : std::nullopt;
  }

  /// One step above the suite's sizes, in case the curve turns down there.
  std::optional<Probe> look_ahead() const {
    const std::uint64_t largest = cell_.measurements.back().samples;
    if (sizes_.back()->samples > largest || cell_.findings.probe_failed) return {};
    return if_possible(probe_at(std::bit_floor(widest_bracket * largest)));
  }

  std::optional<Probe> again(const Measurement& size) const {
    const bool is_probe = std::ranges::count(cell_.probes, size.samples, &Measurement::samples) > 0;
    if (!is_probe || !rests_on_few_replicates(size) ||
        size.replicates >= repeat_factor * repeat_factor * replicates_)
      return {};
    return if_possible({size.samples, repeat_factor * size.replicates});
  }

  const CellResult& cell_;
  const ProbeHistory& history_;
  std::vector<const Measurement*> sizes_;
  std::uint64_t replicates_;
  double budget_ = 0;
};

}  // namespace

std::optional<Probe> next_probe(const CellFacts& facts, const CellResult& cell, const ProbeHistory& history) {
  if (cell.findings.no_scale) return {};
  const ErrorCurve curve(cell);
  const ProbeChoice choice(facts, cell, history);
  // The targets fall, so the cheapest is served first.
  for (const double target : facts.target_errors) {
    if (const auto probe = choice.towards(curve.samples_to_target(target))) return probe;
  }
  return {};
}

}  // namespace varbench
