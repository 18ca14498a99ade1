#pragma once

#include "varbench/suites/verdicts/bias.hpp"
#include "varbench/suites/verdicts/doubts.hpp"

// The warnings that explain a verdict, and say what to do about it.

namespace varbench {

Warning word_doubt(const Doubt& doubt, const CellFacts& facts);

/// For a finding that is not within the noise. `cell` has its measurements and `expected_bias`.
Warning word_bias(const BiasFinding& finding, const CellEvidence& evidence, const CellResult& cell);

}  // namespace varbench
