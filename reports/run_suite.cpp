#include "varbench/reports/run_suite.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

#include "varbench/core/counted.hpp"
#include "varbench/reports/journal.hpp"
#include "varbench/reports/run_identity.hpp"
#include "varbench/suites/description.hpp"
#include "varbench/suites/parallel.hpp"
#include "varbench/suites/replicates.hpp"
#include "varbench/suites/selection.hpp"
#include "varbench/suites/timing.hpp"

namespace varbench {
namespace {

std::vector<double> costs_of(const std::vector<Cell>& cells) {
  std::vector<double> costs(cells.size());
  // Ties are broken at random: in turn, one shard could get every cell of the slowest sampler.
  std::ranges::transform(cells, costs.begin(),
                         [](const Cell& cell) { return cell.cost() + Key().child(cell.id).uniform(); });
  return costs;
}

/// Leaves only this shard's cells in the matrix.
Shard take_shard(Matrix& matrix, const Suite& suite, const RunOptions& options) {
  Shard shard{options.shard, options.shards, shard_fingerprint(suite, matrix, options.timing)};
  const std::vector<std::uint64_t> owners = balance_shards(costs_of(matrix.cells), options.shards);
  std::vector<Cell> own;
  for (std::size_t i = 0; i < owners.size(); ++i) {
    if (owners[i] + 1 != options.shard) continue;
    shard.positions.push_back(i);
    own.push_back(std::move(matrix.cells[i]));
  }
  matrix.cells = std::move(own);
  return shard;
}

std::vector<CellResult> run_matrix(const Matrix& matrix, const Suite& suite, const RunOptions& options,
                                   Journal* journal) {
  std::vector<CellResult> results(matrix.cells.size());
  std::vector<std::size_t> pending;
  double cost = 0;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (journal != nullptr && journal->finished().contains(matrix.cells[i].id)) {
      results[i] = std::move(journal->finished()[matrix.cells[i].id]);
    } else {
      pending.push_back(i);
      cost += matrix.cells[i].cost();
    }
  }
  // A shuffled order keeps the time left honest, and keeps threads from waiting on one estimator's
  // quadrature.
  std::vector<std::uint64_t> turns(results.size());
  std::ranges::transform(matrix.cells, turns.begin(),
                         [](const Cell& cell) { return Key().child(cell.id).bits(); });
  std::ranges::sort(pending, {}, [&](std::size_t i) { return turns[i]; });

  Progress progress("Sampling " + counted(pending.size(), "cell"), cost, options.progress);
  for_each_in_parallel(pending.size(), [&](std::size_t turn, int /*worker*/) {
    const std::size_t i = pending[turn];
    results[i] = run_cell(matrix.cells[i], suite, matrix.cells_in_suite, progress);
    // A failure may have been the machine's, such as a lack of memory, so a resumed run tries again.
    if (journal != nullptr && results[i].verdict != Verdict::failed) journal->add(results[i]);
  });
  return results;
}

}  // namespace

Report run_suite(const Suite& suite, const Registries& registries, const RunOptions& options) {
  Report report;
  report.context = current_context(options.command);
  report.suite = suite.resolved;
  Matrix matrix;
  std::optional<Journal> journal;
  with_threads(options.threads, [&] {
    matrix = build_matrix(suite, registries, options.filters, options.tags,
                          std::max<std::uint64_t>(options.shards, 1));
    if (!options.journal.empty()) journal.emplace(options.journal, journal_identity(suite), options.resume);
    if (journal && !journal->notice().empty()) fmt::print(stderr, "{}\n", journal->notice());
    describe_parts(matrix.cells, report);
    if (options.shards > 0) report.shard = take_shard(matrix, suite, options);
    report.cells = run_matrix(matrix, suite, options, journal ? &*journal : nullptr);
  });
  report.skipped = std::move(matrix.skipped);
  if (options.timing)
    report.context.calibration_seconds = time_cells(matrix.cells, report.cells, options.progress);
  return report;
}

void time_again(Report& report, const Suite& suite, const Registries& registries) {
  if (report.cells.empty()) return;
  std::vector<std::string> ids(report.cells.size());
  std::ranges::transform(report.cells, ids.begin(), &CellResult::id);
  const Matrix matrix = build_matrix(suite, registries, ids, {});
  std::map<std::string_view, const Cell*> by_id;
  for (const Cell& cell : matrix.cells) by_id[cell.id] = &cell;
  std::vector<Cell> cells(ids.size());
  std::ranges::transform(ids, cells.begin(), [&](const std::string& id) { return *by_id.at(id); });
  report.context.calibration_seconds = time_cells(cells, report.cells, false);
}

}  // namespace varbench
