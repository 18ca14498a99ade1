#pragma once

#include "varbench/suites/matrix/matrix.hpp"
#include "varbench/suites/measuring/progress.hpp"
#include "varbench/suites/sources/pictures/output_source.hpp"
#include "varbench/suites/verdicts/cell_evidence.hpp"

namespace varbench {

/// Throws an InputError if any of the cells is a program's and the suite may not run commands, or if its
/// exact image cannot be read.
void check_programs(std::span<const Cell> cells, const SuiteSource& source);

/// A suspicion is confirmed on this many times the replicates: fewer than for our own estimators, as each is
/// a run of a program.
inline constexpr std::uint64_t program_confirmation_factor = 4;

/// Measures programs one after another, each with several runs at once.
class ProgramCells {
 public:
  ProgramCells(const Suite& suite, std::uint64_t cells_in_suite, bool timing, Progress& progress)
      : suite_(suite), cells_in_suite_(cells_in_suite), timing_(timing), progress_(progress) {}

  /// It runs the integrand's first program too if need be, so that no verdict depends on filters or shards.
  /// In the suite's order, those runs are made only once.
  CellEvidence measure(const Cell& cell);

 private:
  CellFacts facts_of(const SuiteIntegrand& entry) const;
  OutputSource source_of(const SuiteIntegrand& entry) const;

  const Suite& suite_;
  std::uint64_t cells_in_suite_;
  bool timing_;
  Progress& progress_;
  const SuiteIntegrand* first_ = nullptr;
  std::optional<OutputSource> first_source_;
};

}  // namespace varbench
