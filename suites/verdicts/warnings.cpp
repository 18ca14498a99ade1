#include "varbench/suites/verdicts/warnings.hpp"

#include <bit>

#include <fmt/format.h>

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/verdicts/wording.hpp"

namespace varbench {
namespace {

/// A cell gets each code once.
template <class... Args>
void warn(CellResult& cell, std::string_view code, fmt::format_string<Args...> format, Args&&... args) {
  if (cell.find_warning(code) == nullptr)
    cell.warnings.push_back({std::string(code), fmt::format(format, std::forward<Args>(args)...)});
}

void warn_of_variance(CellResult& cell, const Measurement& size, const CellEvidence& evidence,
                      const SizeEvidence& seen) {
  const Moments errors = moments_of(size);
  const bool has_spread = errors.deviation > rounding_error(cell.error_scale);
  if (!size.variance && size.rmse)
    warn(cell, "out-of-range",
         "the variance at N = {} is beyond the range of a double; read the RMSE, or rescale f", size.samples);
  if (!has_spread && evidence.is_exact(seen.measured))
    warn(cell, "zero-variance",
         "every replicate at N = {} is exact, so there is no efficiency; compare such cells by time",
         size.samples);
  if (!has_spread || cell.verdict == Verdict::inconclusive || cell.findings.rare_departures) return;
  if (errors.kurtosis > noisy_kurtosis) {
    warn(cell, "noisy-variance",
         "the replicates at N = {} have a kurtosis of {:.3g}, so the variance is less certain than its "
         "interval says; use more replicates",
         size.samples, errors.kurtosis);
  } else if (size.predicted_variance) {
    const Interval plausible = plausible_deviation(evidence, seen.measured);
    if (plausible.low <= seen.predicted_deviation() && seen.predicted_deviation() <= plausible.high) return;
    warn(cell, "theory-mismatch",
         "the variance at N = {} is {:.3g} where theory predicts {:.3g}; check that each technique's samples "
         "follow its pdf",
         size.samples, errors.deviation * errors.deviation, *size.predicted_variance);
  }
}

}  // namespace

void add_warnings(CellResult& cell, const CellEvidence& evidence) {
  const CellFacts& facts = evidence.facts;
  if (cell.findings.repeats)
    warn(cell, facts.repetition_code, "{}",
         word_doubt({Doubt::Kind::constant, &evidence.largest()}, facts).message);
  if (cell.verdict != Verdict::inconclusive) {
    if (facts.deterministic) {
      warn(cell, "deterministic",
           "the points are fixed, so there is no variance and any error counts as bias; randomise them to "
           "tell the two apart");
    } else if (evidence.largest().size() < fewest_replicates) {
      warn(cell, "few-replicates", "so few runs a size give no rank; for that, make 64 runs at each size");
    }
    if (cell.findings.no_scale)
      warn(cell, "no-scale",
           "the mean may be 0, so there is no relative error to reach; give `exact`, or use more samples");
  }
  if (cell.findings.rare_departures) {
    warn(cell, "rare-departures",
         "the contributions are constant but for rare departures, so the variance is known "
         "only roughly, as its interval says; to narrow that, use more replicates");
  }
  const double reference_error = cell.reference.value_or(Reference()).error;
  for (std::size_t i = 0; i < evidence.sizes.size(); ++i) {
    const Measurement& size = cell.measurements[i];
    if (size.replicates > 1) warn_of_variance(cell, size, evidence, evidence.sizes[i]);
    if (facts.prefers_power_of_two && !std::has_single_bit(size.samples)) {
      warn(cell, "not-power-of-two",
           "this sampler converges more slowly at N = {} than at a power of two; use {} or {}", size.samples,
           std::bit_floor(size.samples), std::bit_ceil(size.samples));
    }
    if (reference_error > negligible_bias(cell) && size.rmse && reference_error > size.rmse->value / 4) {
      warn(cell, "coarse-reference",
           "the reference value is only good to {:.2g}, which blurs the error at N = {}; give a more precise "
           "`exact`",
           reference_error, size.samples);
    }
  }
  std::ranges::copy(facts.warnings, std::back_inserter(cell.warnings));
  if (evidence.probe_failure) cell.warnings.push_back(*evidence.probe_failure);
}

}  // namespace varbench
