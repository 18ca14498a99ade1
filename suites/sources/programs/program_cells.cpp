#include "varbench/suites/sources/programs/program_cells.hpp"

#include "varbench/core/process/child_process.hpp"
#include "varbench/suites/measuring/draw_evidence.hpp"
#include "varbench/suites/timing/times.hpp"

namespace varbench {
namespace {

/// From the smallest and the largest size. One size cannot tell the start-up from the work, and so a few runs
/// of one sample are timed beside it.
std::optional<Interval> startup_of(const CellEvidence& evidence, OutputSource& source) try {
  constexpr std::uint64_t startup_runs = 5;
  std::map<std::uint64_t, Interval> seconds;
  for (const SizeEvidence& size : evidence.sizes)
    seconds[size.samples] = typical_seconds(size.measured.seconds);
  for (const auto& [samples, probe] : evidence.probes) seconds[samples] = typical_seconds(probe.seconds);
  if (seconds.size() == 1 && !seconds.contains(1))
    seconds[1] =
        typical_seconds(source.draw(1, 0, std::min(startup_runs, evidence.largest().size())).seconds);
  if (seconds.size() < 2) return {};
  const auto& [fewest, small] = *seconds.begin();
  const auto& [most, large] = *seconds.rbegin();
  return startup_seconds(small, large, static_cast<double>(fewest) / static_cast<double>(most));
} catch (const std::exception&) {
  return {};  // The suite did not ask for that size, so the program need not be able to run it.
}

}  // namespace

void check_programs(std::span<const Cell> cells, const SuiteSource& source) {
  for (const Cell& cell : cells) {
    if (cell.program() == nullptr) continue;
    if (!source.may_run_commands) {
      throw InputError(
          "{}: the cell '{}' runs a command, and commands never run from the copy of a suite inside a report "
          "or "
          "baseline, which may be someone else's. Name the suite file itself; to 'check', with --suite",
          source.name, cell.id);
    }
    at_place(cell.entry->choice.place + ": exact", [&] { cell.program()->exact.open({}); });
  }
}

CellFacts ProgramCells::facts_of(const SuiteIntegrand& entry) const {
  CellFacts facts{.integrand = entry.choice.id,
                  .estimator = entry.program->name,
                  .bias_tolerance = entry.settings.bias_tolerance,
                  .expected_bias = entry.program->expected_bias,
                  .confirmation_factor = program_confirmation_factor,
                  .target_errors = suite_.target_errors,
                  .probes = suite_.probes && suite_.probes_programs && entry.program->mentions("{samples}"),
                  .cells_in_suite = cells_in_suite_,
                  .repetition_code = "ignores-seed"};
  for (const std::uint64_t samples : entry.settings.samples)
    facts.sizes.push_back({samples, entry.settings.replicates});
  return facts;
}

OutputSource ProgramCells::source_of(const SuiteIntegrand& entry) const {
  const auto maker_of_size = [&entry, &progress = progress_,
                              seeds = ProgramSeeds(Key(suite_.seed).child(entry.program->cell_id))](
                                 std::uint64_t samples) mutable -> OutputSource::Maker {
    return [&entry, &progress, samples, seed = seeds.of_size(samples)](std::uint64_t replicate) {
      ProgramOutput output = run_program(*entry.program, seed(replicate), samples);
      if (replicate < entry.settings.replicates) progress.advance(cost_of_run(entry, samples));
      return output;
    };
  };
  return {maker_of_size, entry.program->exact};
}

CellEvidence ProgramCells::measure(const Cell& cell) {
  const SuiteIntegrand& entry = *cell.entry;
  // The first program of the integrand, or the first that is not biased by design if there is one.
  const SuiteIntegrand* first =
      &*std::ranges::min_element(suite_.integrands, {}, [&](const SuiteIntegrand& other) {
        return other.choice.id != entry.choice.id ? 2 : int{other.program->expected_bias};
      });
  if (std::exchange(first_, first) != first) first_source_.emplace(source_of(*first));

  CellFacts facts = facts_of(entry);
  facts.estimator = cell.estimator->choice.id;
  facts.sampler = cell.sampler->choice.id;
  const FirstProgram yardstick{facts_of(*first), *first_source_};
  OutputSource own = source_of(entry);
  OutputSource& source = first == &entry ? *first_source_ : own;
  CellEvidence evidence;
  with_signals_deferred([&] {
    evidence = draw_evidence(facts, source, first == &entry ? nullptr : &yardstick);
    if (timing_ && entry.program->mentions("{samples}"))
      evidence.startup_seconds = startup_of(evidence, source);
  });
  return evidence;
}

}  // namespace varbench
