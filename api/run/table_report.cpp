#include "varbench/api/run/table_report.hpp"

#include <fmt/format.h>

#include "varbench/suites/sources/tables/stated_errors.hpp"

namespace varbench {

TableReport report_on_table(std::string_view text, TableLayout layout, const AnalysisOptions& options,
                            std::string command) {
  layout.has_exact = options.exact.has_value();
  EstimateTable table = parse_estimate_table(text, layout);
  TableReport result{.report = {.context = current_context(std::move(command))},
                     .account = fmt::format("estimates read: {}", table.rows)};
  for (const std::string& note : table.notes) result.account += "; " + note;
  static_cast<Results&>(result.report) = analyze_table(std::move(table), options);
  result.account += "\n";
  for (const CellResult& cell : result.report.cells) result.account += stated_errors_text(cell);
  return result;
}

}  // namespace varbench
