#pragma once

#include <string>
#include <vector>

#include "varbench/core/error.hpp"

namespace varbench {

/// The integrand lacks a control that the options name. Like UnknownTechnique, it is bad input if every
/// integrand of a suite does.
struct UnknownControl : NotApplicable {
  UnknownControl(std::string control, const std::vector<std::string>& valid)
      : NotApplicable("{}", unknown_name("control", control, valid).what()), name(std::move(control)) {}

  std::string name;
};

}  // namespace varbench
