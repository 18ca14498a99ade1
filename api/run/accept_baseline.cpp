#include "varbench/api/run/accept_baseline.hpp"

#include "varbench/core/error.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/reports/format/file_kinds.hpp"
#include "varbench/reports/gate/baseline.hpp"
#include "varbench/reports/gate/matches.hpp"

namespace varbench {
namespace {

/// The old cells, with those that the filters choose replaced, added or removed.
std::vector<CellResult> cells_after_update(const Report& old, const Report& report,
                                           const std::vector<std::string>& filters) {
  std::vector<CellResult> cells;
  for (const CellMatch& match : match_cells(old, report, filters)) {
    if (const CellResult* cell = match.chosen ? match.after : match.before) cells.push_back(*cell);
  }
  return cells;
}

}  // namespace

Report baseline_to_replace(const std::filesystem::path& path, const AcceptOptions& options) {
  if (is_stream(path) || !(baseline_file.is_ours(path) || report_file.is_ours(path))) return {};
  Report old = read_baseline(path);
  if ((options.keep_times || old.context.calibration_seconds) && !options.filters.empty())
    throw InputError("the times of a baseline must all come from one run; leave out --filter");
  return old;
}

std::optional<std::size_t> accept_baseline(Report report, const std::filesystem::path& path,
                                           const AcceptOptions& options) {
  if (!options.force && has_finding(report.cells, options.strict)) return {};
  OutputGuard(options.force).writes("the baseline's path", path, baseline_file);
  if (!options.filters.empty())
    report.cells = cells_after_update(baseline_to_replace(path, options), report, options.filters);
  if (!options.keep_times) drop_times(report);
  write_file(path, baseline_text(report, path));
  return report.cells.size();
}

}  // namespace varbench
