#include <algorithm>
#include <cmath>
#include <map>

#include "varbench/core/parallel.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/suites/matrix/crossing.hpp"
#include "varbench/tools/calibration/calibration.hpp"

namespace varbench {
namespace {

// This suite keeps the default sizes, replicates and targets, as most users do.
constexpr std::string_view target_suite = R"json({
  "estimators": ["plain", "importance", "mis", {"use": "stratified", "allocation": "neyman"}, "antithetic",
                 "control-variate", "vegas", "self-normalized"],
  "samplers": ["independent", "jittered", "latin-hypercube", "halton", "sobol", "lattice"],
  "integrands": [
    "monomial", "step", "narrow-gaussian", "two-lobes", "disk", "thin-line", "checkerboard", "log-singularity",
    "genz-oscillatory", "genz-corner-peak", "genz-continuous", "genz-discontinuous",
    {"use": "genz-gaussian", "dimension": 6}, "sobol-g", "ishigami", "bratley", "ball", "glossy-light",
    "sphere-light", "transmittance", "single-scattering", "staged-product",
    {"name": "root", "dimension": 2, "f": "sqrt(x1 * x2)", "exact": "4 / 9"},
    {"name": "wedge", "dimension": 3, "f": "x1 + x2 + x3 < 1", "exact": "1 / 6"},
    {"name": "crease", "dimension": 2, "f": "abs(x1 - x2)", "exact": "1 / 3"},
    {"name": "ripple", "dimension": 1, "f": "1 + sin(40 * x1)", "exact": "1 + (1 - cos(40)) / 40"},
    {"name": "highest", "dimension": 4, "f": "max(max(x1, x2), max(x3, x4))", "exact": "4 / 5"},
    {"name": "tail", "domain": [[0, "inf"]], "f": "x1 * exp(-x1)", "exact": 1}
  ]})json";

constexpr std::uint64_t longest_run = 65'536;
constexpr int seeds_of_each_cell = 3;

/// The relative RMSE at each power of two that the cell can run. It shares no statistics with the run.
std::map<double, double> long_run_errors(const Cell& cell) {
  const Reference reference = *cell.integrand->made->reference;
  std::map<double, double> errors;
  for (std::uint64_t samples = 1; samples <= longest_run; samples *= 2) {
    const std::uint64_t replicates = std::clamp<std::uint64_t>((1 << 23) / samples, 256, 2048);
    double squares = 0;
    const Obstacle obstacle = attempt_at(cell.id, [&] {
      const std::unique_ptr<Run> run = cell.prepare(samples);
      for (std::uint64_t i = 0; i < replicates; ++i)
        squares += std::pow(run->estimate(cell.key(0, samples).for_replicate(i)).value - reference.value, 2);
    });
    if (obstacle) continue;
    errors[static_cast<double>(samples)] =
        std::max(std::sqrt(squares / static_cast<double>(replicates)) / reference.scale(), 1e-16);
  }
  return errors;
}

/// The size from which on the errors stay below the target; infinite if the longest run misses it.
double true_samples(const std::map<double, double>& errors, double target) {
  auto below = errors.end();
  while (below != errors.begin() && std::prev(below)->second <= target) --below;
  if (below == errors.end()) return HUGE_VAL;
  if (below == errors.begin()) return below->first;
  const auto [samples, error] = *std::prev(below);
  return samples *
         std::pow(below->first / samples, std::log(error / target) / std::log(error / below->second));
}

/// Adds nothing where both the truth and the interval reach beyond the long runs.
void add_coverage(Frequency& held, const TimeToError& entry, double truth) {
  const double high = entry.samples_high.value_or(HUGE_VAL);
  if (std::isinf(truth) && high > longest_run) return;
  held.add(entry.samples && *entry.samples_low <= truth && truth <= high);
}

}  // namespace

bool calibrate_targets(int cells) {
  const Registries registries = built_in_registries();
  const SuiteSource source{"targets", parse_value(target_suite)};
  const Suite suite = resolve_suite(source, registries);
  std::vector<Cell> chosen = cross(suite, registries).cells;
  std::erase_if(chosen, [](const Cell& cell) {
    return cell.obstacle || attempt_at(cell.id, [&] { cell.prepare(cell.sizes.back()); });
  });
  examine_integrands(chosen, registries);
  std::ranges::sort(chosen, {}, [](const Cell& cell) { return Key().child(cell.id).bits(); });
  chosen.resize(std::min<std::size_t>(cells, chosen.size()));

  RunOptions options{.timing = false};
  std::map<std::string, std::map<double, double>> errors;
  for (const Cell& cell : chosen) errors[options.filters.emplace_back(cell.id)];
  for_each_in_parallel(chosen.size(), [&](std::size_t i, int /*worker*/) {
    errors.at(chosen[i].id) = long_run_errors(chosen[i]);
  });

  Frequency held;
  Frequency held_without_probes;
  Frequency measured;
  Frequency unbounded;
  for (int seed = 1; seed <= seeds_of_each_cell; ++seed) {
    options.overrides.seed = seed;
    for (const CellResult& cell : run_suite(source, registries, options).cells) {
      for (const TimeToError& entry : cell.time_to_error) {
        const double truth = true_samples(errors.at(cell.id), entry.relative_error);
        add_coverage(held, entry, truth);
        if (truth < 30'000) measured.add(entry.samples && !entry.extrapolated);
        if (truth < 30'000) unbounded.add(!entry.samples_high);
      }
    }
    for (const CellResult& cell : run_with_seed(source, registries, seed, options).cells) {
      for (const TimeToError& entry : cell.time_to_error) {
        if (entry.extrapolated)
          add_coverage(held_without_probes, entry, true_samples(errors.at(cell.id), entry.relative_error));
      }
    }
  }
  bool fine = held.show(
      fmt::format("intervals of samples to a target hold the truth, in {} cells", chosen.size()), 0.9, 1);
  fine &= held_without_probes.show("extrapolated intervals hold it, with probes turned off", 0.9, 1);
  fine &= measured.show("targets that need under 30,000 samples are measured", 0.9, 1);
  fine &= unbounded.show("of those have no upper bound", 0, 0.05);
  return fine;
}

}  // namespace varbench
