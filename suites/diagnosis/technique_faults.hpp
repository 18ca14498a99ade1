#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "varbench/estimators/estimator.hpp"
#include "varbench/suites/results.hpp"

// A technique whose samples contradict its pdf is still run, as some estimators bear that. The cells that use
// it name it as the cause of what they find.

namespace varbench {

struct TechniqueFault {
  std::string technique;
  Warning warning;
};

/// Checks the declared techniques that are not marked as tested. The keys are fixed, so every run finds the
/// same. Each technique may take this many `evaluations` of f, and is sampled in proportion.
std::vector<TechniqueFault> find_technique_faults(const Integrand& integrand, double evaluations = HUGE_VAL);

std::vector<Warning> warnings_of_faults_used(const std::vector<TechniqueFault>& faults,
                                             const TechniquesUsed& used);

}  // namespace varbench
