#include "varbench/suites/timing/timing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "varbench/suites/measuring/progress.hpp"
#include "varbench/suites/timing/stopwatch.hpp"
#include "varbench/suites/timing/times.hpp"

// Each round times every cell and size once. A cell's repetitions are thus spread over the whole phase, and a
// noisy moment spoils one repetition of a few cells instead of all repetitions of one.

namespace varbench {
namespace {

constexpr std::size_t timing_repetitions = 5;
/// A probe's time is only read between its neighbours, and no gate compares it.
constexpr std::size_t probe_repetitions = 3;
/// The median of three lies between any two of them, so two that agree this closely need no third.
constexpr double close_agreement = 0.03;
/// Google Benchmark 1.7 takes time quadratic in the number of loops that it is given at once.
constexpr std::size_t loops_in_group = 64;
/// An estimate that costs more needs no warming up: its first touches of memory are lost in it.
constexpr double warm_up_cost = 1 << 21;
constexpr double probe_warm_up_cost = 1 << 17;
/// Once a size has been timed for this long in all, it is not timed again.
constexpr double enough_seconds = 0.25;

/// A small suite gets long repetitions, up to about a second in all; a large one gets the shortest that is
/// still a hundred times the cost of reading the clock.
double repetition_seconds(std::size_t jobs) {
  return std::clamp(1.0 / static_cast<double>(timing_repetitions * jobs), 4e-5, 2e-3);
}

/// Hashing and arithmetic on a block in cache, like sampling, but sharing no code that might change.
double calibration_workload(std::uint64_t& state) {
  std::array<double, 256> values{};
  for (int pass = 0; pass < 64; ++pass) {
    for (double& value : values) {
      state += 0x9e3779b97f4a7c15;
      const std::uint64_t bits = (state ^ (state >> 29)) * 0xbf58476d1ce4e5b9;
      const double u = static_cast<std::int32_t>(bits >> 33) * 0x1p-31;
      value += ((u + 0.5) * u + 0.25) / (1 + u * u);
    }
  }
  return values[state % values.size()];
}

/// The timing of one cell at one size.
struct TimingJob {
  const Cell* cell = nullptr;
  std::uint64_t samples = 0;
  std::vector<double>* seconds = nullptr;
  bool is_probe = false;
  std::int64_t iterations = 1;
  std::uint64_t replicate = 0;
  bool finished = false;

  TimedLoop loop() {
    const auto start = [this]() -> std::function<double()> {
      auto step = [this, run = std::shared_ptr(cell->prepare(samples)), key = cell->key(0, samples)] {
        return run->estimate(key.for_replicate(replicate++)).value;
      };
      if (cell->replicate_cost(samples) < (is_probe ? probe_warm_up_cost : warm_up_cost)) step();
      return step;
    };
    // A black box may do its work on threads of its own.
    return {start, iterations, cell->estimator->made->traits().brings_own_points};
  }

  void record(std::optional<double> step_seconds, double wanted, bool is_trial) {
    finished = !step_seconds;
    if (finished) return;
    // A short trial is mostly the clock's own cost, and only tells how many iterations to take.
    if (is_trial ? *step_seconds >= wanted / 2 : *step_seconds > 0) seconds->push_back(*step_seconds);
    iterations = std::llround(std::clamp(wanted / *step_seconds, 1.0, 1e5));
    const bool is_settled = is_probe && seconds->size() == 2 &&
                            std::abs(seconds->front() - seconds->back()) < close_agreement * seconds->back();
    finished = is_settled || seconds->size() == (is_probe ? probe_repetitions : timing_repetitions) ||
               *step_seconds * static_cast<double>(seconds->size()) > enough_seconds;
  }

  /// This job's weight in the progress line: the cost of a replicate, but at least some 2^19.
  double effort() const { return std::max(cell->replicate_cost(samples), 0x1p19); }
};

/// Times a group of jobs once, beside the calibration workload.
void time_group(std::span<TimingJob* const> jobs, double wanted, bool is_trial,
                std::vector<double>& calibration) {
  std::vector<TimedLoop> loops;
  for (TimingJob* job : jobs) loops.push_back(job->loop());
  std::uint64_t state = 0;
  loops.push_back({[&] { return [&] { return calibration_workload(state); }; }, 32});
  const std::vector<std::optional<double>> seconds = time_loops(loops);
  for (std::size_t i = 0; i < jobs.size(); ++i) jobs[i]->record(seconds[i], wanted, is_trial);
  calibration.push_back(*seconds.back());
}

}  // namespace

std::optional<Interval> time_cells(std::span<const Cell> cells, std::span<CellResult> results,
                                   bool show_progress) {
  std::vector<std::vector<std::vector<double>>> seconds(cells.size());
  std::vector<TimingJob> jobs;
  double effort = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::vector<Measurement>& measurements = results[i].measurements;
    seconds[i].resize(measurements.size() + results[i].probes.size());
    if (cells[i].obstacle || cells[i].program() != nullptr || results[i].verdict == Verdict::failed ||
        !cells[i].sampler->made->traits().timed)
      continue;
    for (std::size_t size = 0; size < seconds[i].size(); ++size) {
      const bool is_probe = size >= measurements.size();
      const Measurement& timed =
          is_probe ? results[i].probes[size - measurements.size()] : measurements[size];
      jobs.push_back({&cells[i], timed.samples, &seconds[i][size], is_probe});
      effort += jobs.back().effort();
    }
  }
  // Programs were timed as they ran, but the gate needs the calibration beside their times too.
  if (jobs.empty() && std::ranges::none_of(cells, &Cell::program)) return {};

  Progress progress("Timing", effort * (timing_repetitions + 1), show_progress);
  std::vector<double> calibration;
  for (std::size_t round = 0; round <= timing_repetitions; ++round) {
    for (std::size_t first = 0; first == 0 || first < jobs.size(); first += loops_in_group) {
      std::vector<TimingJob*> group;
      double group_effort = 0;
      for (TimingJob& job : std::span(jobs).subspan(first, std::min(loops_in_group, jobs.size() - first))) {
        if (!job.finished) group.push_back(&job);
        group_effort += job.effort();
      }
      if (first == 0 || !group.empty())
        time_group(group, repetition_seconds(jobs.size()), round == 0, calibration);
      progress.advance(group_effort);
    }
  }
  for (std::size_t i = 0; i < cells.size(); ++i) add_times(results[i], seconds[i]);
  return typical_seconds(calibration);
}

}  // namespace varbench
