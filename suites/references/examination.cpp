#include "varbench/suites/references/examination.hpp"

#include <algorithm>
#include <utility>

#include "varbench/integrands/formula/stage_trial.hpp"
#include "varbench/suites/diagnosis/answer_faults.hpp"
#include "varbench/suites/references/reference_value.hpp"

namespace varbench {

Examination examine(const Integrand& integrand, const Allowance& allowance) {
  Examination found{.taken = {.asked = allowance.asked, .picture = allowance.picture}};
  if (integrand.stages.empty()) return found;
  const auto copy = std::make_shared<Integrand>(integrand);
  double made = 0;
  if (integrand.is_costly)
    copy->stages[0].function =
        followed_by(integrand.stages[0].function, [&](int count, ConstColumns, double*) { made += count; });

  // Coverage, the samples and the routine's own answers are three checks, and each has a third.
  const auto techniques = static_cast<double>(integrand.technique_names().size());
  const double third = allowance.checks / 3;
  if (integrand.coverage_is_unknown && techniques > 0)
    formula::try_stages(*copy, integrand.stages[0].cost * (1 + techniques), third);
  const std::vector<TechniqueFault> wrong_pdfs = find_technique_faults(*copy, third / techniques);
  found.faults = with_answer_faults(wrong_pdfs, *copy, (allowance.checks - made) / techniques);
  found.taken.checks = std::exchange(made, 0);

  if (allowance.computes_reference) {
    const double left = allowance.total - allowance.picture - found.taken.checks;
    const FoundReference result =
        find_reference(*copy, std::min(allowance.reference, left), wrong_pdfs,
                       std::isinf(allowance.total) ? allowance.asked : allowance.total);
    copy->reference = result.reference;
    if (!result.reference) found.no_reference = "no reference value can be computed, as " + result.obstacle;
    found.taken.reference = made;
  }
  copy->stages[0].function = integrand.stages[0].function;
  copy->affords_theory = allowance.affords_theory;
  if (allowance.computes_reference || integrand.coverage_is_unknown || !allowance.affords_theory)
    found.integrand = copy;
  return found;
}

}  // namespace varbench
