#pragma once

#include <string_view>

namespace varbench {

/// How the library was built.
struct BuildInfo {
  std::string_view version;
  std::string_view compiler;
  std::string_view flags;
  std::string_view build_type;
  /// Doubles in a vector.
  int vector_width;
};

BuildInfo build_info();

}  // namespace varbench
