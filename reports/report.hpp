#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "varbench/suites/results.hpp"

namespace varbench {

inline constexpr int report_version = 1;

/// Where and how a report was made.
struct Context {
  std::string cpu;
  int vector_width = 0;
  std::string compiler;
  std::string flags;
  std::string build_type;
  std::string version;
  std::string date;
  /// Quoted for a shell.
  std::string command;
  /// The time of a fixed workload, taken beside the cells' times; empty without timing.
  std::optional<Interval> calibration_seconds;
};

/// What `merge` needs to know of one part of a run.
struct Shard {
  /// From 1.
  std::uint64_t index = 1;
  std::uint64_t count = 1;
  /// The same in all shards of one suite, seed and choice of cells.
  std::string fingerprint;
  /// Where each of the report's cells stands in the whole run, from 0.
  std::vector<std::uint64_t> positions;
};

struct Report : Results {
  Context context;
  /// With every option resolved: enough to run it again.
  Value suite;
  std::optional<Shard> shard;
};

/// This machine, build and moment.
Context current_context(std::string command);

/// Strict JSON, with a line for each cell.
std::string report_text(const Report& report);

/// An InputError says if the file is missing, cut short, no report, or of a newer version.
Report read_report(const std::filesystem::path& path);

}  // namespace varbench
