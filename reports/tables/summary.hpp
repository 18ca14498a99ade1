#pragma once

#include <span>
#include <string>

#include "varbench/reports/tables/ranking.hpp"

namespace varbench {

/// What a run prints on stdout: a ranked block for each integrand, shortened in a large report, and the
/// league if there are several.
std::string summary_text(const Report& report);

/// A run's text for stderr: the channels that were read of pictures, and each kind of warning once, with its
/// count, an example and its remedy.
std::string warnings_text(const Report& report);
std::string warnings_text(std::span<const Ranking> rankings);

}  // namespace varbench
