#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "varbench/reports/report.hpp"
#include "varbench/suites/suite.hpp"

namespace varbench {

inline constexpr std::uint64_t max_threads = 4096;

struct RunOptions {
  /// Globs over cell ids. To run chosen cells again, give their ids.
  std::vector<std::string> filters = {};
  /// Keeps the integrands that have any of these.
  std::vector<std::string> tags = {};
  /// From 1.
  std::uint64_t shard = 1;
  /// 0 for a run that is not sharded.
  std::uint64_t shards = 0;
  /// 0 for one on each core.
  int threads = 0;
  bool timing = true;
  /// On stderr.
  bool progress = false;
  /// Where finished cells are saved, if anywhere. The caller removes it once the report is safe.
  std::filesystem::path journal = {};
  /// Takes the journal's cells instead of measuring them.
  bool resume = false;
  /// For the report's context.
  std::string command = {};
};

/// Every InputError about the suite comes before the first replicate is drawn.
Report run_suite(const Suite& suite, const Registries& registries, const RunOptions& options = {});

/// Replaces the times of all cells in `report`, and its calibration, and draws no replicate. The cells are
/// some or all of those that `run_suite` gave for this suite.
void time_again(Report& report, const Suite& suite, const Registries& registries);

}  // namespace varbench
