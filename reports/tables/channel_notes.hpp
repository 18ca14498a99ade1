#pragma once

#include <string>

#include "varbench/reports/report.hpp"

namespace varbench {

/// A line for each set of channels that was read of OpenEXR files; empty if there were none.
std::string channels_read_text(const Report& report);

}  // namespace varbench
