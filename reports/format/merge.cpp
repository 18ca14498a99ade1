#include "varbench/reports/format/merge.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "varbench/core/error.hpp"

namespace varbench {
namespace {

void check_same_run(const ShardFile& first, const ShardFile& other) {
  const auto require_same = [&](bool same, std::string_view what) {
    if (same) return;
    throw InputError("'{}' and '{}' differ in their {}; run every shard with the same command and program",
                     first.name, other.name, what);
  };
  require_same(first.report.shard->count == other.report.shard->count, "number of shards");
  require_same(first.report.context.version == other.report.context.version, "version of varbench");
  require_same(first.report.suite["seed"] == other.report.suite["seed"], "seed");
  require_same(first.report.shard->fingerprint == other.report.shard->fingerprint,
               "suite, sizes, files of points, programs or their files, filters or --no-timing");
}

/// Refuses a repeated or missing shard. `shards` must be sorted by index.
void check_all_present(const std::vector<ShardFile>& shards) {
  const std::uint64_t count = shards.front().report.shard->count;
  std::set<std::uint64_t> present;
  for (std::size_t i = 0; i < shards.size(); ++i) {
    const std::uint64_t index = shards[i].report.shard->index;
    if (present.insert(index).second) continue;
    throw InputError("'{}' and '{}' are both shard {}/{}; give each shard once", shards[i - 1].name,
                     shards[i].name, index, count);
  }
  std::vector<std::uint64_t> missing;
  for (std::uint64_t index = 1; index <= count && missing.size() < 20; ++index) {
    if (!present.contains(index)) missing.push_back(index);
  }
  if (missing.empty()) return;
  throw InputError("{} of {} shards are here, and these are missing: {}{}; make the first with --shard {}/{}",
                   shards.size(), count, fmt::join(missing, ", "),
                   shards.size() + missing.size() < count ? ", ..." : "", missing.front(), count);
}

std::vector<CellResult> cells_in_run_order(std::vector<ShardFile>& shards) {
  std::size_t total = 0;
  for (const ShardFile& file : shards) total += file.report.cells.size();
  std::vector<CellResult> cells(total);
  for (auto& [name, report] : shards) {
    const std::vector<std::uint64_t>& positions = report.shard->positions;
    bool fits = positions.size() == report.cells.size();
    for (std::size_t i = 0; fits && i < positions.size(); ++i) {
      fits = positions[i] < total && cells[positions[i]].id.empty();
      if (fits) cells[positions[i]] = std::move(report.cells[i]);
    }
    if (!fits)
      throw InputError("the cells of '{}' do not fit those of the other shards; run the shards again", name);
  }
  return cells;
}

}  // namespace

Merged merge_shards(std::vector<ShardFile> shards) {
  for (const ShardFile& file : shards) {
    if (!file.report.shard) {
      throw InputError(
          "'{}' is a whole report; merge takes those of 'varbench run --shard K/N', and 'varbench show' puts "
          "whole ones side by side",
          file.name);
    }
    check_same_run(shards.front(), file);
  }
  std::ranges::stable_sort(shards, {}, [](const ShardFile& file) { return file.report.shard->index; });
  check_all_present(shards);

  std::set<std::string> cpus;
  std::set<std::string> clocks;
  for (const ShardFile& file : shards) {
    const Context& context = file.report.context;
    if (file.report.cells.empty()) continue;
    cpus.insert(context.cpu);
    clocks.insert(
        fmt::format("{} {} {} {}", context.cpu, context.vector_width, context.compiler, context.flags));
  }
  std::vector<CellResult> cells = cells_in_run_order(shards);
  // Each shard lists all of the run's integrands, estimators, samplers and skipped cells.
  Merged merged{.report = std::move(shards.front().report), .times_dropped = clocks.size() > 1};
  merged.report.cells = std::move(cells);
  merged.report.shard.reset();
  merged.report.context.cpu = fmt::to_string(fmt::join(cpus, "; "));
  if (merged.times_dropped) drop_times(merged.report);
  return merged;
}

}  // namespace varbench
