#include "varbench/reports/gate/time_gate.hpp"

#include <cmath>

#include "varbench/core/error.hpp"

namespace varbench {
namespace {

/// The log of a ratio of times, and how far below and above it the truth may lie.
struct LogRatio {
  double value = 0;
  double below = 0;
  double above = 0;

  void add(const Interval& numerator, const Interval& denominator, double weight) {
    value += weight * std::log(numerator.value / denominator.value);
    below = std::hypot(below, weight * std::log(numerator.value / numerator.low),
                       weight * std::log(denominator.high / denominator.value));
    above = std::hypot(above, weight * std::log(numerator.high / numerator.value),
                       weight * std::log(denominator.value / denominator.low));
  }
};

}  // namespace

void require_comparable_times(const Context& baseline, const Context& today) {
  const char* remedy = "leave out --time, or make the baseline here with --update --time";
  if (!baseline.calibration_seconds) throw InputError("the baseline has no times; {}", remedy);
  if (baseline.cpu != today.cpu) {
    throw InputError("times from different CPUs cannot be compared ('{}' and '{}'); {}", baseline.cpu,
                     today.cpu, remedy);
  }
  if (baseline.build_type != today.build_type || baseline.vector_width != today.vector_width) {
    throw InputError(
        "times from different build types cannot be compared ('{}' with {} lanes and '{}' with {}); {}",
        baseline.build_type, baseline.vector_width, today.build_type, today.vector_width, remedy);
  }
}

std::optional<Change> compare_times(const CellPair& pair, const Context& before, const Context& after,
                                    double tolerance) {
  const auto is_timed = [](const SizePair& size) { return size.before.seconds && size.after.seconds; };
  const auto timed = static_cast<double>(std::ranges::count_if(pair.sizes, is_timed));
  if (timed == 0) return {};
  LogRatio ratio;
  ratio.add(*before.calibration_seconds, *after.calibration_seconds, 1);
  for (const SizePair& size : pair.sizes) {
    if (is_timed(size)) ratio.add(*size.after.seconds, *size.before.seconds, 1 / timed);
  }
  const bool slower = ratio.value > 0;
  if (std::abs(ratio.value) <= std::max(std::log1p(tolerance), slower ? ratio.below : ratio.above)) return {};
  const Interval factor{std::exp(ratio.value), std::exp(ratio.value - ratio.below),
                        std::exp(ratio.value + ratio.above)};
  return Change{Aspect::time, slower, "time " + factor_text(factor)};
}

}  // namespace varbench
