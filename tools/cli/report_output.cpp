#include "varbench/tools/cli/report_output.hpp"

#include <algorithm>
#include <cstdio>

#include "varbench/core/error.hpp"
#include "varbench/core/text/escape.hpp"
#include "varbench/core/text/files.hpp"
#include "varbench/reports/tables/summary.hpp"

namespace varbench {

Parameter force_parameter() {
  return {"--force", "", "Replace files that are not varbench's own; never an input"};
}

Parameter strict_parameter() { return {"--strict", "", "Exit with 1 on an inconclusive cell too"}; }

OutputGuard output_guard(const Arguments& arguments) { return OutputGuard(arguments.has("--force")); }

int deliver_report(const Arguments& arguments, const Report& report, const std::filesystem::path& output,
                   const std::filesystem::path& journal) {
  output_guard(arguments).save("-o", output, report_file, report_text(report, output));
  // The journal is removed before any printing, as a closed pipe ends the program.
  std::error_code ignored;
  if (journal_file.is_ours(journal)) std::filesystem::remove(journal, ignored);
  const bool on_stdout = descriptor_of(output) == fileno(stdout);
  std::fputs(summary_text(report).c_str(), on_stdout ? stderr : stdout);
  std::fflush(stdout);
  fmt::print(stderr, "{}", warnings_text(report));
  if (!on_stdout) fmt::print(stderr, "Report: {}\n", escape_terminal(output.string()));
  return has_finding(report.cells, arguments.has("--strict")) ? exit_finding : exit_fine;
}

}  // namespace varbench
