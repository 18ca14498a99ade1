#include "varbench/suites/sources/programs/program_cells.hpp"

#include "varbench/core/process/child_process.hpp"
#include "varbench/suites/timing/times.hpp"

namespace varbench {
namespace {

std::vector<CellSize> sizes_of_program(const Settings& settings) {
  std::vector<CellSize> sizes;
  sizes.reserve(settings.samples.size());
  for (const std::uint64_t samples : settings.samples)
    sizes.push_back({samples, settings.replicates, (1 + program_confirmation_factor) * settings.replicates});
  return sizes;
}

/// One size cannot tell the start-up from the work, and so a few runs of one sample are timed beside it.
void add_startup_runs(CellEvidence& evidence, OutputSource& source) try {
  constexpr std::uint64_t startup_runs = 5;
  if (evidence.outputs.size() == 1 && evidence.outputs.begin()->first > 1)
    evidence.outputs.emplace(1, source.batch(1, 0, std::min(startup_runs, evidence.largest().size())));
} catch (const std::exception&) {
  return;  // The suite did not ask for that size, so the program need not be able to run it.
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

void add_run_times(CellResult& cell, const CellEvidence& evidence) {
  if (evidence.outputs.empty()) return;
  std::vector<std::vector<double>> seconds;
  const auto add = [&](const Measurement& size) {
    seconds.push_back(evidence.outputs.at(size.samples).cpu_seconds);
  };
  std::ranges::for_each(cell.measurements, add);
  std::ranges::for_each(cell.probes, add);
  if (evidence.outputs.size() > 1) {
    const auto& [fewest, small] = *evidence.outputs.begin();
    const auto& [most, large] = *evidence.outputs.rbegin();
    cell.startup_seconds =
        startup_seconds(typical_seconds(small.cpu_seconds), typical_seconds(large.cpu_seconds),
                        static_cast<double>(fewest) / static_cast<double>(most));
  }
  add_times(cell, seconds);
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
  // The programs of one integrand stand together.
  const SuiteIntegrand* first = &entry;
  while (first != suite_.integrands.data() && first[-1].choice.id == entry.choice.id) --first;
  if (std::exchange(first_, first) != first) first_source_.emplace(source_of(*first));

  const CellFacts facts{
      .integrand = entry.choice.id,
      .estimator = cell.estimator->choice.id,
      .sampler = cell.sampler->choice.id,
      .bias_tolerance = entry.settings.bias_tolerance,
      .expected_bias = entry.program->expected_bias,
      .sizes = sizes_of_program(entry.settings),
      .target_errors = suite_.target_errors,
      .probes = suite_.probes && suite_.probes_programs && entry.program->mentions("{samples}"),
      .cells_in_suite = cells_in_suite_};
  const FirstProgram yardstick{first->program->name, *first_source_, sizes_of_program(first->settings)};
  OutputSource own = source_of(entry);
  OutputSource& source = first == &entry ? *first_source_ : own;
  CellEvidence evidence;
  with_signals_deferred([&] {
    evidence = draw_output_evidence(facts, source, first == &entry ? nullptr : &yardstick);
    if (timing_ && entry.program->mentions("{samples}")) add_startup_runs(evidence, source);
  });
  return evidence;
}

}  // namespace varbench
