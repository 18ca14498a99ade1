#pragma once

#include "varbench/suites/verdicts/cell_evidence.hpp"

namespace varbench {

/// The program that the others of its integrand are tested against, where there is no reference.
struct FirstProgram {
  CellFacts facts;
  ReplicateSource& source;
};

/// Draws the replicates that the facts ask for, more where a suspicion needs confirming, and then
/// any probes. An exception from the source becomes the evidence's `failure`, or its `probe_failure`.
CellEvidence draw_evidence(CellFacts facts, ReplicateSource& source, const FirstProgram* first = nullptr);

}  // namespace varbench
