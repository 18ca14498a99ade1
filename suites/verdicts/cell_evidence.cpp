#include "varbench/suites/verdicts/cell_evidence.hpp"

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {

double CellEvidence::error_scale() const {
  if (sizes.empty() || (facts.reference && largest().exact.empty()))
    return facts.reference.value_or(Reference()).scale();
  if (first) return first->error_scale();
  const double size = facts.tiles.power_mean(facts.tiles.grids().back(), 1, [&](int value) {
    return facts.reference ? largest().exact[value].value : largest().values[value].mean;
  });
  return size > 0 ? size : 1;
}

double CellEvidence::allowed_error() const {
  return facts.reference
             ? negligible_bias(facts.bias_tolerance, facts.reference->scale()) + facts.reference->error
             : 0;
}

bool CellEvidence::is_exact(const Replicates& replicates) const {
  return facts.reference && std::hypot(replicates.moments.mean - facts.reference->value,
                                       replicates.moments.spread()) <= allowed_error();
}

double CellEvidence::level_per_size() const {
  // Of the sizes with one replicate, only the largest is tested.
  const auto tested = 1 + std::count_if(sizes.begin(), sizes.end() - 1,
                                        [](const SizeEvidence& size) { return size.measured.size() > 1; });
  return false_alarm_level / static_cast<double>(facts.cells_in_suite * tested);
}

}  // namespace varbench
