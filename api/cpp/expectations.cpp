#include "varbench/api/cpp/expectations.hpp"

#include <fmt/format.h>

namespace varbench {
namespace {

std::optional<Expectation> unmet_for_want_of_verdict(const CellResult& cell) {
  if (cell.verdict == Verdict::failed) return Expectation{false, "which failed"};
  if (cell.verdict == Verdict::inconclusive) return Expectation{false, "which is inconclusive"};
  return {};
}

}  // namespace

Expectation expect_unbiased(const CellResult& cell) {
  if (const auto unmet = unmet_for_want_of_verdict(cell)) return *unmet;
  if (cell.verdict == Verdict::biased) return {false, "which is biased"};
  if (cell.verdict == Verdict::no_reference) return {false, "which has no reference to be compared with"};
  return {true};
}

Expectation expect_variance_below(const CellResult& cell, double limit) {
  if (const auto unmet = unmet_for_want_of_verdict(cell)) return *unmet;
  if (cell.measurements.empty() || !cell.measurements.back().variance) {
    return {false, "which has no variance: it is deterministic, or has one replicate"};
  }
  const Measurement& largest = cell.measurements.back();
  return {largest.variance->high < limit,
          fmt::format("whose variance at N = {} may be up to {:g}", largest.samples, largest.variance->high)};
}

Expectation expect_rate(const CellResult& cell, double rate, double tolerance) {
  if (const auto unmet = unmet_for_want_of_verdict(cell)) return *unmet;
  if (!cell.rate) return {false, "which has no rate: that takes two sizes with an error above 0"};
  return {rate - tolerance <= cell.rate->low && cell.rate->high <= rate + tolerance,
          fmt::format("whose rate is from {:g} to {:g}", cell.rate->low, cell.rate->high)};
}

Expectation expect_samples_its_pdf(const SamplingResult& result) {
  const auto fault = result.fault_of_answers ? result.fault_of_answers : result.evidence.fault();
  return {!fault, fault.value_or("")};
}

}  // namespace varbench
