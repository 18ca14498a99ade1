#pragma once

#include "varbench/suites/sources/pictures/output_source.hpp"
#include "varbench/suites/verdicts/cell_evidence.hpp"

namespace varbench {

/// A suspicion is confirmed on this many times the replicates: fewer than for our own estimators, as each is
/// a run of a program.
inline constexpr std::uint64_t program_confirmation_factor = 4;

/// The program that the others of its integrand are tested against.
struct FirstProgram {
  std::string name;
  OutputSource& source;
  std::vector<CellSize> sizes;
};

/// `draw_evidence` for outputs. The facts' reference comes from the source, and each of their sizes must say
/// how many replicates are available. Without a reference, the outputs are tested against `first`, if any.
CellEvidence draw_output_evidence(CellFacts facts, OutputSource& source, const FirstProgram* first = nullptr);

}  // namespace varbench
