#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "varbench/reports/report.hpp"

// What the commands that make a report share.

namespace varbench {

/// Throws an InputError now if the report could not be written there, or would replace one of the `inputs`.
void check_report_output(const std::filesystem::path& output, const std::vector<std::string>& inputs);

/// Writes the report, removes its journal, then prints its summary and warnings. With `-`, stdout holds the
/// JSON alone. Returns the exit status: a finding for a failed cell, or for bias where theory expects none.
int deliver_report(const Report& report, const std::filesystem::path& output,
                   const std::filesystem::path& journal = {});

}  // namespace varbench
