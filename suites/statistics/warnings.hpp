#pragma once

#include <span>

#include "varbench/suites/statistics/replicates.hpp"

namespace varbench {

/// Above this kurtosis of the replicates, the interval of their variance is too narrow.
inline constexpr double noisy_kurtosis = 6;

/// Adds the warnings that leave the verdict alone.
void add_warnings(CellResult& cell, const CellFacts& facts, std::span<const Replicates> measured);

}  // namespace varbench
