#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "varbench/integrands/integrand.hpp"
#include "varbench/suites/results.hpp"

// A technique whose samples contradict its pdf is still run, as some estimators bear that. The cells that use
// it name it as the cause of what they find.

namespace varbench {

struct TechniqueFault {
  std::size_t stage = 0;
  /// Among the stage's declared ones.
  std::size_t technique = 0;
  Warning warning;
};

/// A warp in users' C++, which may stand beside built-in ones.
class UntestedWarp : public Warp {};

/// The built-in techniques have passed the same check in the tests, so `untested` spares them.
enum class TechniquesChecked { all, untested };

/// Among the declared techniques. The keys are fixed, so every run finds the same.
std::vector<TechniqueFault> find_technique_faults(const Integrand& integrand,
                                                  TechniquesChecked checked = TechniquesChecked::all);

/// The warnings of the techniques that `estimate` calls when it is handed a copy of the integrand.
std::vector<Warning> warnings_of_faults_used(const Integrand& integrand,
                                             const std::vector<TechniqueFault>& faults,
                                             const std::function<void(const Integrand&)>& estimate);

}  // namespace varbench
