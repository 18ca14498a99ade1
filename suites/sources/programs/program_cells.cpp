#include "varbench/suites/sources/programs/program_cells.hpp"

#include <mutex>

#include "varbench/core/process/child_process.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/sources/pictures/image_tally.hpp"
#include "varbench/suites/sources/pictures/output_source.hpp"
#include "varbench/suites/sources/programs/program_times.hpp"

namespace varbench {
namespace {

/// To detect a doubled variance of one number, the gate needs this many runs in all, and at each size.
constexpr std::uint64_t runs_to_see_variance = 512;
constexpr std::uint64_t fewest_runs_a_size = 128;
/// They are made if they take no more than this, one after another.
constexpr double cheap_seconds = 100;

Key key_of_seeds(const Program& program, const Suite& suite) {
  return Key(suite.seed).child(program.cell_id);
}

/// With `by_clock`, runs are made one at a time, as they would else wait for each other.
OutputSource source_of(const SuiteIntegrand& entry, const Measuring& run, bool by_clock, KeptRuns kept) {
  const Program& program = *entry.program;
  CellFacts facts = run.facts_of(entry);
  facts.estimator = program.name;
  facts.sampler = "own-points";
  facts.expected_bias = program.expected_bias;
  facts.confirmation_factor = program_confirmation_factor;
  facts.probes &= run.suite.probes_programs && program.mentions("{samples}");
  for (const std::uint64_t samples : entry.settings.samples)
    facts.sizes.push_back({samples, entry.settings.replicates});
  const auto seeds = std::make_shared<ProgramSeeds>(key_of_seeds(program, run.suite));
  const auto make = [&, seeds, by_clock](std::uint64_t samples, std::uint64_t replicate) {
    static std::mutex turn;
    const auto lock = by_clock ? std::unique_lock(turn) : std::unique_lock<std::mutex>();
    ProgramOutput output = run_program(program, seeds->seed_of(samples, replicate), samples);
    // Times that are not reported serve only to tell how long more runs would keep the user waiting.
    if (by_clock || !run.timing) output.seconds = output.wall_seconds;
    if (replicate < entry.settings.replicates && std::ranges::count(entry.settings.samples, samples) > 0)
      run.progress.advance(cost_of_run(entry, samples));
    return output;
  };
  kept.identity = kept.identity.child(key_of_seeds(program, run.suite).bits())
                      .child(program.layer)
                      .child(run.timing ? 1 + int{by_clock} : 0);
  for (const std::string& word : program.command) kept.identity = kept.identity.child(word);
  return {facts, make, program.exact, kept};
}

/// Times of one integrand are comparable only if all of its programs go by one clock.
bool goes_by_clock(const SuiteIntegrand& first, const Suite& suite) {
  if (!first.program->clock.empty()) return first.program->clock == "wall";
  return std::ranges::any_of(suite.integrands, [&](const SuiteIntegrand& entry) {
    if (entry.choice.id != first.choice.id) return false;
    ProgramSeeds seeds(key_of_seeds(*entry.program, suite));
    return waits_for_others(*entry.program, seeds, entry.settings.samples.back());
  });
}

void extend_if_cheap(ReplicateSource& source) try {
  std::vector<CellSize>& sizes = source.facts.sizes;
  const std::uint64_t runs = std::max(runs_to_see_variance / sizes.size(), fewest_runs_a_size);
  double seconds = 0;
  bool varies = false;
  for (const CellSize& size : sizes) {
    const Replicates drawn = source.draw(size.samples, 0, size.replicates);
    seconds += moments_of(drawn.seconds).mean * static_cast<double>(runs);
    varies |= drawn.moments.deviation > 0;
  }
  if (!source.facts.tiles.shape().is_number() || !varies || seconds > cheap_seconds) return;
  for (CellSize& size : sizes) size.replicates = std::max(size.replicates, runs);
} catch (const CellFailure&) {
  return;  // The source remembers the failure for its cell.
}

/// The first program of the entry's integrand, or the first that is not biased by design if there is one.
const SuiteIntegrand& first_program(const SuiteIntegrand& entry, const Suite& suite) {
  return *std::ranges::min_element(suite.integrands, {}, [&](const SuiteIntegrand& other) {
    return other.choice.id != entry.choice.id ? 2 : int{other.program->expected_bias};
  });
}

}  // namespace

void check_programs(std::span<const Cell> cells, const SuiteSource& source) {
  for (const Cell& cell : cells) {
    if (cell.program() == nullptr) continue;
    if (!source.may_run_commands) {
      throw InputError(
          "{}: the cell '{}' runs a command, and commands never run from the copy of a suite inside a report "
          "or baseline, which may be someone else's. Name the suite file itself; to 'check', with --suite",
          source.name, cell.id);
    }
    at_place(cell.entry->choice.place + ": exact", [&] { cell.program()->exact.open({}); });
  }
}

bool repeats_first_runs(const Cell& cell, const Suite& suite, const CellResult& earlier) {
  // Small sizes of a count may repeat a result by chance, and have no hash. The largest must have one.
  if (!std::ranges::equal(cell.sizes, earlier.measurements, {}, {}, &Measurement::samples) ||
      !earlier.measurements.back().first_runs)
    return false;
  Progress unseen("", 0, false);
  const Measuring run{suite, 1, false, unseen, {}};
  OutputSource source = source_of(*cell.entry, run, false, {});
  const auto is_repeated = [&](const Measurement& size) {
    try {
      return source.draw(size.samples, 0, runs_hashed).first_runs == size.first_runs;
    } catch (const CellFailure&) {
      return false;
    }
  };
  bool repeats = false;
  with_signals_deferred([&] { repeats = std::ranges::all_of(earlier.measurements, is_repeated); });
  return repeats;
}

void measure_programs(std::span<const Cell* const> cells, const Measuring& run, bool for_baseline,
                      const std::function<KeptRuns(const Program&)>& kept_runs_of) {
  const SuiteIntegrand* first = nullptr;
  std::optional<OutputSource> yardstick;
  bool by_clock = false;
  const auto source_for = [&](const SuiteIntegrand& entry) {
    OutputSource source = source_of(entry, run, by_clock, kept_runs_of(*entry.program));
    if (for_baseline && !entry.settings.states_replicates) extend_if_cheap(source);
    return source;
  };
  if (cells.empty()) return;
  with_signals_deferred([&] {
    for (const Cell* cell : cells) {
      // The programs of one integrand stand together.
      if (first == nullptr || first->choice.id != cell->entry->choice.id) {
        first = &first_program(*cell->entry, run.suite);
        by_clock = run.timing && goes_by_clock(*first, run.suite);
        yardstick.reset();
      }
      const bool is_first = cell->entry == first;
      if (!yardstick && (is_first || !cell->program()->exact)) yardstick.emplace(source_for(*first));
      std::optional<OutputSource> own = is_first ? std::nullopt : std::optional(source_for(*cell->entry));
      OutputSource& source = is_first ? *yardstick : *own;
      CellEvidence evidence = draw_evidence(source, is_first || !yardstick ? nullptr : &*yardstick);
      if (run.timing && !evidence.failure && cell->program()->mentions("{samples}"))
        add_time_line(evidence, source);
      evidence.clock = by_clock ? "wall" : "cpu";
      throw_if_signalled();  // Runs that were cut short must not be recorded.
      run.finish(*cell, evidence);
    }
  });
}

}  // namespace varbench
