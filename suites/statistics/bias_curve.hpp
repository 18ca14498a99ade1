#pragma once

#include <span>

#include "varbench/suites/results.hpp"

// The bias as a function of N: the part of the error curve that more samples may not remove.

namespace varbench {

/// A slope of the log of an error against log N that is flatter than this counts as no convergence.
inline constexpr double slowest_rate = -0.1;

/// The size of the bias that counts in this size's error, be it a finding, expected or tolerated. Its value
/// is 0 unless the bias is clear.
Interval counted_bias(const CellResult& cell, const Measurement& size);

/// Whether the bias has clearly fallen from one size to a larger one.
bool bias_falls(const Measurement& earlier, const Measurement& later);

/// Whether the bias has clearly not fallen from the smallest of the cell's own sizes to the largest.
bool bias_stays(const CellResult& cell);

/// The bias that stays beyond the largest of these rising sizes, which are the cell's own and its probes.
Interval bias_floor(const CellResult& cell, std::span<const Measurement* const> sizes);

}  // namespace varbench
