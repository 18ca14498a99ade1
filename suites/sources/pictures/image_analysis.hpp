#pragma once

#include "varbench/suites/results.hpp"
#include "varbench/suites/sources/programs/program_command.hpp"

namespace varbench {

struct ImageAnalysisOptions {
  /// The samples in each pixel of each render.
  std::uint64_t samples = 1;
  ExactOutput exact = {};
  std::optional<double> bias_tolerance = {};
  /// The layer to read of OpenEXR files; empty for the one that is plainly the picture.
  std::string layer = {};
};

/// Judges renders of one scene that differ only in their seeds, as one cell. An InputError names a file that
/// cannot be read, or does not fit the others.
Results analyze_images(const std::vector<std::filesystem::path>& files, const ImageAnalysisOptions& options);

}  // namespace varbench
