#include "varbench/suites/statistics/convergence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <span>

#include "varbench/suites/statistics/bias_curve.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/replicates.hpp"

namespace varbench {
namespace {

constexpr double most_samples_foreseen = 1e30;
/// A variance rests on R / kurtosis replicates. Under a linear scramble that is 1 to 5, whatever R is.
constexpr double fewest_effective_replicates = 8;
// How far a slope that theory does not give may change beyond the largest size. It steepens once even points
// resolve f, and flattens once a kink or a jump is all that is left. The part `targets` of the calibration
// tests both.
constexpr double most_steepening = 0.2;
constexpr double most_flattening = 0.15;

double log_size(const Measurement& measurement) { return std::log(static_cast<double>(measurement.samples)); }

bool never_hit(const CellResult& cell, const Measurement& measurement) {
  return !(cell.reference && cell.reference->value == 0) && measurement.mean == 0 &&
         measurement.errors.standard_deviation == 0;
}

/// Whether the mean is five standard errors off in a cell that has no bias, as when a part of f was missed.
bool is_plainly_off(const CellResult& cell, const Measurement& measurement) {
  if (!measurement.bias || cell.expected_bias || cell.verdict == Verdict::biased) return false;
  const Interval& bias = *measurement.bias;
  return std::abs(bias.value) > 2.5 * (bias.high - bias.value) + negligible_bias(cell);
}

/// The RMSE at each of the sizes, or only the standard deviation.
std::vector<CurvePoint> curve_points(const CellResult& cell, std::span<const Measurement* const> sizes,
                                     bool without_bias = false) {
  std::vector<CurvePoint> points;
  const double rounding = rounding_error(cell.error_scale);
  // A size that rests on a few replicates casts doubt on the next, until one with as many replicates clears
  // it.
  std::uint64_t replicates_in_doubt = 0;
  for (const Measurement* size : sizes) {
    if (!size->rmse || never_hit(cell, *size)) continue;
    const Interval error = without_bias ? times_or_over(size->errors.standard_deviation,
                                                        size->variance ? log_margin(*size->variance) / 2 : 0)
                                        : *size->rmse;
    if (size->replicates >= replicates_in_doubt)
      replicates_in_doubt = rests_on_few_replicates(*size) ? size->replicates : 0;
    points.push_back({.x = log_size(*size),
                      .y = std::log(std::max(error.value, rounding)),
                      .margin = error.value > rounding ? log_margin(error) : 0,
                      .replicates = static_cast<double>(size->replicates),
                      .trusted = size->rmse->value <= negligible_bias(cell) ||
                                 (replicates_in_doubt == 0 && !is_plainly_off(cell, *size))});
  }
  return points;
}

/// An unbiased error falls at least as N^-1/2, so a size with under half of the error that a larger one
/// implies has missed the rare events that the larger one saw.
void doubt_what_larger_sizes_contradict(std::span<CurvePoint> points, double log_negligible) {
  double implied = -HUGE_VAL;
  for (CurvePoint& point : std::views::reverse(points)) {
    const double of_one_sample = point.y + point.x / 2;
    if (of_one_sample + point.margin + std::numbers::ln2 < implied) point.trusted = false;
    if (point.y > log_negligible) implied = std::max(implied, of_one_sample - point.margin);
  }
}

/// Small sizes see the constant alone, so they take the error that the suite's largest size implies. Up to
/// that size, each interval allows for the departures that were not drawn, and so is a bound.
void allow_for_rare_departures(std::span<CurvePoint> points, const Measurement& largest) {
  for (CurvePoint& point : points) {
    if (point.x > log_size(largest)) break;
    const double high = point.y + point.margin;
    point.y = std::max(point.y, std::log(largest.rmse->value) + (log_size(largest) - point.x) / 2);
    point.margin = std::max(high - point.y, log_margin(*largest.rmse));
    point.trusted = true;
  }
}

/// An interval's lower end, value or upper end, for a `side` of -1, 0 or 1.
double end_of(const Interval& interval, int side) {
  return side == 0 ? interval.value : side < 0 ? interval.low : interval.high;
}

bool is_mostly_noise(const Measurement& measurement) {
  const ErrorSummary& errors = measurement.errors;
  if (errors.standard_deviation == 0) return false;
  return 2 * std::abs(errors.mean) < errors.standard_deviation ||
         (measurement.bias && measurement.bias->low <= 0 && measurement.bias->high >= 0);
}

/// Where the rate may be -1/2 it almost always is, and the noise of a fitted slope would grow with the
/// distance.
bool has_monte_carlo_slope(const CurveLine& line) {
  return line.slope_margin < 0.25 && std::abs(line.slope - monte_carlo_rate) <= 1.5 * line.slope_margin;
}

/// How many points at an end of the curve give the slope there.
std::size_t points_near_end(std::size_t count) {
  return std::min(count, std::max<std::size_t>(3, count / 2));
}

}  // namespace

std::optional<Interval> convergence_rate(const CellResult& cell) {
  std::vector<const Measurement*> sizes(cell.measurements.size());
  std::ranges::transform(cell.measurements, sizes.begin(), [](const Measurement& size) { return &size; });
  std::vector<CurvePoint> points = curve_points(cell, sizes);
  const double rounding = std::log(rounding_error(cell.error_scale));
  std::erase_if(points, [&](const CurvePoint& point) { return point.y <= rounding; });
  if (points.size() < 2) return {};
  const CurveLine line = fit_line(points);
  return plus_or_minus(line.slope, line.slope_margin);
}

std::vector<const Measurement*> all_sizes(const CellResult& cell) {
  std::vector<const Measurement*> sizes;
  sizes.reserve(cell.measurements.size() + cell.probes.size());
  for (const Measurement& size : cell.measurements) sizes.push_back(&size);
  for (const Measurement& size : cell.probes) sizes.push_back(&size);
  std::ranges::sort(sizes, {}, &Measurement::samples);
  return sizes;
}

bool rests_on_few_replicates(const Measurement& measurement) {
  const Moments moments = moments_of(measurement);
  return moments.kurtosis > std::max(noisy_kurtosis, moments.count / fewest_effective_replicates);
}

ErrorCurve::ErrorCurve(const CellResult& cell)
    : log_rounding_(std::log(rounding_error(cell.error_scale))),
      is_conclusive_(is_trusted(cell)),
      fails_above_(cell.findings.probe_failed) {
  if (cell.measurements.empty()) return;
  const std::vector<const Measurement*> sizes = all_sizes(cell);
  points_ = curve_points(cell, sizes);
  if (points_.empty()) return;
  const Measurement& largest = cell.measurements.back();
  const bool departs_rarely = cell.findings.rare_departures && largest.rmse && largest.rmse->value > 0;
  if (departs_rarely) {
    allow_for_rare_departures(points_, largest);
  } else if (!cell.expected_bias && cell.verdict != Verdict::biased) {
    const double reference_error = cell.reference ? cell.reference->error : 0;
    doubt_what_larger_sizes_contradict(points_, std::log(negligible_bias(cell) + reference_error));
  }
  if (cell.fewest_samples) fewest_ = std::log(static_cast<double>(*cell.fewest_samples));
  floor_ = bias_floor(cell, sizes);
  is_bound_ = points_.size() == 1 && !cell.limiting_rate;
  first_measured_ = std::min(log_size(cell.measurements.front()), points_.back().x);
  // Probes below the suite's sizes say little about the sizes above them.
  std::vector<CurvePoint> upper = curve_points(cell, sizes, floor_.value > 0);
  std::erase_if(upper, [&](const CurvePoint& point) { return point.x < first_measured_; });
  if (departs_rarely) allow_for_rare_departures(upper, largest);
  onward_ = onward_from(cell, upper);
}

ErrorCurve::Onward ErrorCurve::onward_from(const CellResult& cell, std::span<const CurvePoint> points) {
  const CurveLine whole = fit_line(points);
  const CurveLine near = fit_line(points.last(points_near_end(points.size())));
  const bool is_straight = has_monte_carlo_slope(whole);
  const bool is_noise = !cell.expected_bias && is_mostly_noise(cell.measurements.back());
  CurvePoint start = points.back();
  double slope = near.slope;
  if (is_straight) {
    const double distance = start.x - whole.centre.x;
    slope = monte_carlo_rate;
    start.y = whole.centre.y + slope * distance;
    start.margin = std::hypot(whole.centre.margin, (whole.slope - slope) * distance);
  }
  const double steepest = std::min(slope, near.slope - near.slope_margin);

  if (cell.limiting_rate && (is_straight || slope < *cell.limiting_rate || is_noise)) {
    // Neither the steep stretch of a pilot that still gains will last, nor the flat one of small sizes that
    // missed a rare part. How soon a pilot stops gaining is not known.
    const double limit = *cell.limiting_rate;
    const bool is_law = is_straight && points.size() > 1 && std::ranges::all_of(points, &CurvePoint::trusted);
    const double doubt = std::abs(whole.slope - limit) / 4;
    return {start, {limit, is_straight ? limit - doubt : std::min(steepest, limit), limit}, is_law};
  }
  // Few replicates can make any curve look flat.
  if (is_noise && steepest < monte_carlo_rate) slope = std::min(slope, monte_carlo_rate);
  double flattest = std::max(slope, near.slope + near.slope_margin) + most_flattening;
  // Noise falls as N^-1/2 in the end.
  if (is_noise || is_straight) flattest = std::min(flattest, std::max(slope, monte_carlo_rate) + 0.02);
  start.margin = std::hypot(start.margin, near.roughness);
  return {start, {slope, steepest - most_steepening, flattest}};
}

std::size_t ErrorCurve::first_below(double y, int side) const {
  std::size_t first = points_.size();
  while (first > 0 && points_[first - 1].y + side * points_[first - 1].margin <= y) --first;
  return first;
}

double ErrorCurve::crossing(double y, int side) const {
  const std::size_t below = first_below(y, side);
  if (below == points_.size()) return std::max(crossing_above(y, side), points_.back().x);
  return below == 0 ? crossing_below(y, side) : crossing_between(below, y, side);
}

double ErrorCurve::crossing_below(double y, int side) const {
  const CurvePoint& first = points_.front();
  // Nothing shows that a smaller size works: the estimator may refuse it, or spend it on a pilot.
  if (side > 0) return first.x;
  const double near = fit_line(std::span(points_).first(points_near_end(points_.size()))).slope;
  const double slope = side < 0 || has_monte_carlo_slope(fit_line(points_))
                           ? monte_carlo_rate
                           : std::min(near, monte_carlo_rate);
  return std::max(first.x + (y - first.y - side * first.margin) / slope, fewest_.value_or(0));
}

double ErrorCurve::crossing_between(std::size_t below, double y, int side) const {
  const CurvePoint& from = points_[below - 1];
  const CurvePoint& to = points_[below];
  // A drop to no error at all may come anywhere in between.
  if (to.y <= log_rounding_) return side < 0 ? from.x : to.x;
  if (side > 0 && !from.trusted) return to.x;
  const double excess = from.y + side * from.margin - y;
  const double drop = from.y - to.y + side * (from.margin - to.margin);
  // Half way between two sizes, the curve may stray from their chord as far as its neighbours do from theirs.
  const std::size_t first = std::max<std::size_t>(below, 2) - 2;
  const auto neighbours = std::span(points_).subspan(first, std::min(below + 2, points_.size()) - first);
  const double share = excess / drop;
  const double stray = side == 0 ? 0 : fit_line(neighbours).roughness * 2 * std::sqrt(share * (1 - share));
  return std::lerp(from.x, to.x, std::clamp(share + side * stray / drop, 0.0, 1.0));
}

double ErrorCurve::crossing_above(double y, int side) const {
  const double floor = end_of(floor_, side) / std::exp(y);
  const double excess =
      onward_.start.y + side * onward_.start.margin - y - std::log1p(-std::min(floor * floor, 1.0)) / 2;
  const double slope = end_of(onward_.slope, excess < 0 ? 0 : side);
  return slope > slowest_rate ? HUGE_VAL : onward_.start.x - excess / slope;
}

std::optional<SamplesNeeded> ErrorCurve::samples_to_reach(double error) const {
  if (points_.empty()) return {};
  const double y = std::log(error);
  const std::size_t below = first_below(y, 0);
  Interval x{crossing(y, 0), crossing(y, -1), crossing(y, 1)};
  if (!(x.value < std::log(most_samples_foreseen))) return {};
  const bool is_above = below == points_.size();
  // One size tells no rate. It meets the target or not, and the mean of several such estimates falls as
  // N^-1/2.
  if (is_bound_)
    x = {std::max(x.value, points_.front().x),
         below == 0 ? fewest_.value_or(0) : std::min(x.low, points_.front().x), x.high};
  bool bounded = is_conclusive_ && !(is_above && fails_above_);

  if (onward_.is_law && x.value > first_measured_) {
    // The replicates of all sizes place the line far better than those of the nearest two.
    const double least = below > 0 ? points_[below - 1].x : 0;
    x = {std::clamp(crossing_above(y, 0), least, is_above ? HUGE_VAL : points_[below].x),
         crossing_above(y, -1), crossing_above(y, 1)};
  } else {
    const auto first = points_.begin() + std::min<std::ptrdiff_t>(first_below(y, 1), std::ssize(points_) - 1);
    const auto witness = std::ranges::find(first, points_.end(), true, &CurvePoint::trusted);
    bounded = bounded && witness != points_.end();
    if (bounded && witness != first) x.high = std::max(x.high, witness->x);
  }

  // A size that went through a log and back must not round away from itself.
  const auto size = [](double log) { return std::clamp(std::exp(log), 1.0, most_samples_foreseen); };
  const double missed = below > 0 ? std::round(size(points_[below - 1].x)) : 0;
  const double samples = std::max(std::round(size(x.value)), missed + 1);
  return SamplesNeeded{.samples = {samples, std::min(std::floor(size(x.low) + 1e-3), samples),
                                   std::max(std::ceil(size(x.high) - 1e-3), samples)},
                       .extrapolated = is_above || (below == 0 && points_.front().x > fewest_.value_or(0)),
                       .is_bound = is_bound_,
                       .bounded = bounded && x.high < std::log(most_samples_foreseen)};
}

std::optional<SamplesNeeded> samples_to_target(const CellResult& cell, const ErrorCurve& curve,
                                               double relative_error) {
  return cell.findings.no_scale ? std::nullopt : curve.samples_to_reach(relative_error * cell.error_scale);
}

TimeToError target_entry(double relative_error, const std::optional<SamplesNeeded>& needed) {
  if (!needed) return {.relative_error = relative_error};
  return {.relative_error = relative_error,
          .samples = needed->samples.value,
          .samples_low = needed->samples.low,
          .samples_high = needed->bounded ? std::optional(needed->samples.high) : std::nullopt,
          .extrapolated = needed->extrapolated};
}

}  // namespace varbench
