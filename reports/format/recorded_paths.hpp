#pragma once

#include "varbench/reports/report.hpp"

// A report or a baseline has two paths: that of its suite file, and the suite's `directory`. In memory they
// are absolute. In a file they start from its folder, so that a copy of a project never reaches into the
// original.

namespace varbench {

/// The parts of a report that hold paths.
struct PortableOrigin {
  Context context;
  Value suite;
};

/// Those parts as they are to be written to `file`.
PortableOrigin with_relative_paths(const Report& report, const std::filesystem::path& file);

/// The reverse, for a report that was read from `file`.
void make_paths_absolute(Report& report, const std::filesystem::path& file);

}  // namespace varbench
