#pragma once

#include <string>
#include <string_view>

#include "varbench/reports/report.hpp"
#include "varbench/suites/sources/tables/analysis.hpp"

namespace varbench {

struct TableReport {
  Report report;
  /// Lines for the user: how many estimates were read, what else the table held, and how its error bars
  /// fared.
  std::string account;
};

/// The one way from a table of estimates to a report, which every front end takes. One that has arrays writes
/// them as CSV, which loses no digit. `command` goes into the report's context. An InputError names the line
/// at fault.
TableReport report_on_table(std::string_view text, const TableLayout& layout, const AnalysisOptions& options,
                            std::string command = {});

}  // namespace varbench
