#pragma once

#include <span>
#include <string_view>

namespace varbench {

/// A file compiled into the library, so that every program that links it has the file wherever it runs.
struct EmbeddedFile {
  std::string_view name;
  std::string_view contents;
};

// The build generates these from the folders that CMakeLists.txt names.
std::span<const EmbeddedFile> built_in_suite_files();
std::span<const EmbeddedFile> plot_script_files();

}  // namespace varbench
