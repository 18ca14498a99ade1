#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "varbench/reports/report.hpp"

namespace varbench {

inline constexpr int baseline_version = 3;
/// This many replicates are enough to see a 15% rise in variance among 500 cells.
inline constexpr std::uint64_t baseline_replicates = 4096;

/// What the gate needs of a report, rounded, with a line for each cell. Equal results give equal text.
/// The paths in it start from the folder of `path`, where it is to be saved.
std::string baseline_text(const Report& report, const std::filesystem::path& path = "-");

/// Whether functions in Python made any of the cells. A baseline keeps this of all its cells together.
bool has_python_code(const std::vector<CellResult>& cells);

/// What is left of a report once it has been saved as a baseline and read again.
Report as_baseline(const Report& report);

/// Reads a baseline or a full report. From a baseline, cells get their id, exact value, verdict and
/// measurements (with bias, variance and RMSE), and nothing else. An InputError says if the file is missing,
/// cut short or newer.
Report read_baseline(const std::filesystem::path& path);

}  // namespace varbench
