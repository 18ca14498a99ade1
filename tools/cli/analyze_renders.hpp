#pragma once

#include "varbench/suites/sources/tables/analysis.hpp"
#include "varbench/tools/cli/command.hpp"

// The half of `analyze` that takes images.

namespace varbench {

/// Whether the files are images. An InputError says if the options are those of the other kind of input.
bool names_renders(const Arguments& arguments);

/// Returns the exit status.
int analyze_renders(const Arguments& arguments, const AnalysisOptions& shared);

}  // namespace varbench
