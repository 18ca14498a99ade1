#include "varbench/suites/verdicts/warnings.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/verdicts/wording.hpp"

namespace varbench {
namespace {

struct SizeUnderReview {
  const CellResult& cell;
  const CellEvidence& evidence;
  const Measurement& measurement;
  const Replicates& replicates;
  Moments moments = moments_of(measurement);

  double reference_error() const { return cell.reference ? cell.reference->error : 0; }
  bool has_spread() const { return moments.deviation > rounding_error(cell.error_scale); }
  bool is_off() const { return std::abs(moments.mean) > negligible_bias(cell) + reference_error(); }
};

std::optional<std::string> noisy_variance_message(const SizeUnderReview& size) {
  if (size.moments.count < 2 || size.cell.verdict == Verdict::inconclusive ||
      size.cell.findings.rare_departures)
    return {};
  const char* consequence = "so the variance is less certain than its interval says; use more replicates";
  if (size.has_spread() && size.moments.kurtosis > noisy_kurtosis) {
    return fmt::format("the replicates at N = {} have a kurtosis of {:.3g}, {}", size.measurement.samples,
                       size.moments.kurtosis, consequence);
  }
  if (!size.has_spread() && size.is_off() && size.cell.verdict != Verdict::biased) {
    return fmt::format("the replicates at N = {} all have the same error, {}", size.measurement.samples,
                       consequence);
  }
  return {};
}

std::optional<std::string> zero_variance_message(const SizeUnderReview& size) {
  if (size.moments.count < 2 || size.has_spread() || size.is_off() || !size.cell.reference) return {};
  return fmt::format(
      "every replicate at N = {} is exact, so there is no efficiency; compare such cells by time",
      size.measurement.samples);
}

std::optional<std::string> theory_mismatch_message(const SizeUnderReview& size) {
  const Moments& moments = size.moments;
  if (!size.measurement.predicted_variance || size.cell.verdict == Verdict::inconclusive ||
      moments.count < 2 || moments.kurtosis > noisy_kurtosis || (!size.has_spread() && size.is_off())) {
    return {};
  }
  const double predicted = std::sqrt(std::max(*size.measurement.predicted_variance, 0.0));
  const Interval plausible = plausible_deviation(size.evidence, size.replicates);
  if (plausible.low <= predicted && predicted <= plausible.high) return {};
  return fmt::format(
      "the variance at N = {} is {:.3g} where theory predicts {:.3g}; check that each technique's samples "
      "follow its pdf",
      size.measurement.samples, moments.deviation * moments.deviation, *size.measurement.predicted_variance);
}

std::optional<std::string> power_of_two_message(const SizeUnderReview& size) {
  const std::uint64_t samples = size.measurement.samples;
  if (!size.evidence.facts.prefers_power_of_two || std::has_single_bit(samples)) return {};
  return fmt::format("this sampler converges more slowly at N = {} than at a power of two; use {} or {}",
                     samples, std::bit_floor(samples), std::bit_ceil(samples));
}

std::optional<std::string> coarse_reference_message(const SizeUnderReview& size) {
  const double error = size.reference_error();
  if (error <= negligible_bias(size.cell) || !size.measurement.rmse ||
      error <= size.measurement.rmse->value / 4)
    return {};
  return fmt::format(
      "the reference value is only good to {:.2g}, which blurs the error at N = {}; give a more precise "
      "`exact`",
      error, size.measurement.samples);
}

std::optional<std::string> out_of_range_message(const SizeUnderReview& size) {
  if (size.moments.count < 2 || size.measurement.variance || !size.measurement.rmse) return {};
  return fmt::format("the variance at N = {} is beyond the range of a double; read the RMSE, or rescale f",
                     size.measurement.samples);
}

}  // namespace

void add_warnings(CellResult& cell, const CellEvidence& evidence) {
  const auto warn_if = [&](bool condition, Warning warning) {
    if (condition && cell.find_warning(warning.code) == nullptr) cell.warnings.push_back(std::move(warning));
  };
  const auto warn_at_first = [&](const char* code, auto message_at) {
    for (std::size_t i = 0; i < evidence.sizes.size(); ++i) {
      if (auto message =
              message_at(SizeUnderReview{cell, evidence, cell.measurements[i], evidence.sizes[i].measured})) {
        cell.warnings.push_back({code, std::move(*message)});
        return;
      }
    }
  };
  const bool is_conclusive = cell.verdict != Verdict::inconclusive;
  warn_if(evidence.facts.deterministic && is_conclusive,
          {"deterministic",
           "the points are fixed, so there is no variance and any error counts as bias; randomise them to "
           "tell the two apart"});
  warn_if(cell.findings.repeats, word_doubt({Doubt::Kind::constant, &evidence.largest()}, evidence.facts));
  warn_if(cell.findings.rare_departures,
          {"rare-departures",
           "the contributions are constant but for rare departures, so the variance is known "
           "only roughly, as its interval says; to narrow that, use more replicates"});
  warn_if(
      !evidence.facts.deterministic && cell.verdict == Verdict::no_bias_found &&
          evidence.largest().size() < fewest_replicates,
      {"few-replicates",
       "with so few runs a size, bias is tested but there is no rank; for that, make 64 runs at each size"});
  warn_if(cell.findings.no_scale && is_conclusive,
          {"no-scale",
           "the mean may be 0, so there is no relative error to reach; give `exact`, or use more samples"});
  warn_at_first("noisy-variance", noisy_variance_message);
  warn_at_first("theory-mismatch", theory_mismatch_message);
  warn_at_first("not-power-of-two", power_of_two_message);
  warn_at_first("coarse-reference", coarse_reference_message);
  warn_at_first("out-of-range", out_of_range_message);
  warn_at_first("zero-variance", zero_variance_message);
  std::ranges::copy(evidence.facts.warnings, std::back_inserter(cell.warnings));
  if (evidence.probe_failure) cell.warnings.push_back(*evidence.probe_failure);
}

}  // namespace varbench
