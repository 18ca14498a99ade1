#include "varbench/suites/statistics/cell_statistics.hpp"

#include <algorithm>

#include "varbench/core/error.hpp"
#include "varbench/suites/statistics/convergence.hpp"
#include "varbench/suites/statistics/verdict.hpp"
#include "varbench/suites/statistics/warnings.hpp"

namespace varbench {
namespace {

CellResult unmeasured_cell(const CellFacts& facts) {
  return {.exact = facts.exact,
          .exact_error = facts.exact_error,
          .error_scale = facts.error_scale,
          .bias_tolerance = facts.bias_tolerance,
          .expected_bias = facts.expected_bias || facts.deterministic,
          .oracle = facts.oracle,
          .limiting_rate = facts.limiting_rate};
}

CellResult failed_cell(const CellFacts& facts, Warning reason) {
  CellResult cell = unmeasured_cell(facts);
  cell.verdict = Verdict::failed;
  cell.warnings.push_back(std::move(reason));
  return cell;
}

CellResult measured_cell(const CellFacts& facts, const DrawEstimates& draw) {
  CellResult cell = unmeasured_cell(facts);
  std::vector<Replicates> measured;
  measured.reserve(facts.sizes.size());
  for (const CellSize& size : facts.sizes) {
    const std::uint64_t count =
        facts.deterministic ? 1 : std::min(size.replicates, size.available.value_or(size.replicates));
    measured.push_back(Replicates::drawn(draw, size.samples, 0, count, facts.exact));
    Measurement& measurement = cell.measurements.emplace_back(summarise(measured.back(), facts));
    if (size.predicted_variance && std::isfinite(*size.predicted_variance)) {
      measurement.predicted_variance = size.predicted_variance;
    }
  }
  judge_cell(cell, facts, measured, draw);
  add_warnings(cell, facts, measured);
  cell.rate = convergence_rate(cell);
  for (const double relative_error : facts.target_errors) {
    TimeToError& target = cell.time_to_error.emplace_back(TimeToError{.relative_error = relative_error});
    if (const auto needed = samples_to_reach(cell, relative_error)) {
      target.samples = std::round(needed->samples.value);
      target.extrapolated = needed->extrapolated;
    }
  }
  return cell;
}

}  // namespace

CellResult measure_cell(const CellFacts& facts, const DrawEstimates& draw) {
  try {
    return measured_cell(facts, draw);
  } catch (const NonFinite& error) {
    return failed_cell(facts,
                       {"non-finite", fmt::format("{}; make f and each pdf finite there", error.what())});
  } catch (const std::exception& error) {
    return failed_cell(facts, {"exception", fmt::format("{}; mend the code that threw this", error.what())});
  } catch (...) {
    return failed_cell(facts, {"exception",
                               "something that is no std::exception was thrown; mend the code that "
                               "threw it"});
  }
}

}  // namespace varbench
