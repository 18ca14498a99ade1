#include "varbench/tools/calibration/known_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "varbench/suites/statistics/quantiles.hpp"

namespace varbench {
namespace {

constexpr double normal_deviation = 0.5;
/// A gamma distribution of this shape has the skewness 4.
constexpr double skewed_shape = 0.25;
/// Samples of (1 - a) u^-a have the mean 1, and no variance.
constexpr double tail_power = 0.75;

/// A generator for <random> that costs nothing to seed.
struct KeyedBits {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return UINT64_MAX; }
  result_type operator()() { return key.child(drawn++).bits(); }
  double uniform() { return key.child(drawn++).uniform(); }

  Key key;
  std::uint64_t drawn = 0;
};

/// Sums are drawn whole, so that a large N costs nothing.
struct SampleSum {
  double sum = 0;
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
};

/// The largest of `count` uniform numbers, as its distance from 1.
double least_of(double count, KeyedBits& bits) { return -std::expm1(std::log(bits.uniform()) / count); }

SampleSum normal_sum(double count, double mean, KeyedBits& bits) {
  const auto reach = [&] { return normal_deviation * normal_quantile(2 * least_of(count, bits)); };
  return {std::normal_distribution(mean * count, normal_deviation * std::sqrt(count))(bits), mean - reach(),
          mean + reach()};
}

/// The largest terms are drawn one by one. The rest have a variance, and a sum that is nearly normal.
SampleSum heavy_sum(double count, KeyedBits& bits) {
  SampleSum all{.lowest = 1 - tail_power};
  double u = 0;
  for (int rank = 0; rank < 32 && count > 0; ++rank, --count) {
    u += (1 - u) * least_of(count, bits);
    const double term = (1 - tail_power) * std::pow(u, -tail_power);
    all.sum += term;
    all.highest = std::max(all.highest, term);
  }
  if (count == 0) return all;
  const double mean = (1 - std::pow(u, 1 - tail_power)) / (1 - u);
  const double square =
      std::pow(1 - tail_power, 2) * (std::pow(u, 1 - 2 * tail_power) - 1) / (2 * tail_power - 1) / (1 - u);
  all.sum += count * mean +
             std::sqrt(count * std::max(square - mean * mean, 0.0)) * std::normal_distribution()(bits);
  return all;
}

SampleSum draw_sum(NoiseKind noise, std::uint64_t samples, double chance, double mass, KeyedBits& bits) {
  const auto count = static_cast<double>(samples);
  if (noise == NoiseKind::none) return {count, 1, 1};
  if (noise == NoiseKind::normal) return normal_sum(count, 1, bits);
  if (noise == NoiseKind::heavy_tail) return heavy_sum(count, bits);
  if (noise == NoiseKind::skewed) {
    // Far out, a gamma distribution's tail is an exponential one.
    const double sum = std::gamma_distribution(skewed_shape * count, 1 / skewed_shape)(bits);
    return {sum, 0,
            std::clamp(-std::log(least_of(skewed_shape * count, bits)) / skewed_shape, sum / count, sum)};
  }
  const auto hits = static_cast<double>(std::binomial_distribution<std::uint64_t>(samples, chance)(bits));
  if (noise == NoiseKind::zero_or_one)
    return {hits / chance, hits < count ? 0 : 1 / chance, hits > 0 ? 1 / chance : 0};
  SampleSum all = normal_sum(count, 1 - mass, bits);
  all.sum += hits * mass / chance;
  if (hits > 0) all.highest += mass / chance;
  return all;
}

/// From 16 to 4,096, in equal steps or equal ratios.
std::vector<std::uint64_t> rising_sizes(int count, bool even) {
  std::vector<std::uint64_t> sizes(count);
  for (int i = 0; i < count; ++i) {
    const double share = count > 1 ? 1.0 * i / (count - 1) : 0.5;
    sizes[i] = std::llround(even ? std::lerp(16, 4096, share) : 16 * std::pow(256, share));
  }
  return sizes;
}

}  // namespace

KnownEstimator::KnownEstimator(Key key)
    : noise(static_cast<NoiseKind>(key.child("noise").bits() % noise_names.size())),
      bias_kind(static_cast<BiasKind>(key.child("bias").bits() % bias_kinds)),
      sizes(rising_sizes(pick(key.child("sizes"), std::array{1, 2, 3, 4, 5, 9, 20, 60}),
                         key.child("even").uniform() < 0.25)),
      replicates(pick(key.child("replicates"), std::array{1, 2, 4, 8, 16, 32, 64, 256})),
      snapshots(key.child("snapshots").uniform() < 0.5),
      // A constant that is too high may be one that is 0 now and then, so that no test can be sure of it.
      sign_(noise == NoiseKind::none || key.child("sign").uniform() < 0.5 ? -1 : 1) {
  const auto log_uniform = [&](const char* name, double low, double high) {
    return low * std::pow(high / low, key.child(name).uniform());
  };
  if (noise == NoiseKind::zero_or_one) {
    chance_ = pick(key.child("chance"), std::array{0.01, 0.3, 0.5, 0.93});
    // A single sample gives a result that is 0 in some runs, and else constant.
    if (sizes.size() == 1 && key.child("single").uniform() < 0.5) sizes = {1};
  } else if (noise == NoiseKind::fireflies) {
    // Fireflies that no replicate drew cannot be told from a bias, so the largest size expects 10 or more.
    chance_ = std::min(log_uniform("count", 10, 1000) / static_cast<double>(sizes.back() * replicates), 0.1);
    mass_ = log_uniform("mass", 0.01, 0.5);
  }
}

double KnownEstimator::deviation(double samples) const {
  const double normal = normal_deviation * normal_deviation;
  const double of_hits = chance_ > 0 ? 1 / chance_ - 1 : 0;
  const std::array variances{0.0,     normal, 1 / skewed_shape, of_hits, normal + mass_ * mass_ * of_hits,
                             HUGE_VAL};
  return gain * std::sqrt(variances[static_cast<std::size_t>(noise)] / samples);
}

double KnownEstimator::unit(double samples) const {
  const auto count = static_cast<double>(replicates);
  if (noise == NoiseKind::none) return 0.01;
  if (noise == NoiseKind::heavy_tail) return std::pow(samples * count, tail_power - 1);
  return error_factor * deviation(samples) / std::sqrt(count);
}

double KnownEstimator::bias(double samples) const {
  const auto smallest = static_cast<double>(sizes.front());
  const auto largest = static_cast<double>(sizes.back());
  const double gross = 30 * unit(largest);
  // In the order of BiasKind.
  const std::array biases{0.0,
                          unit(largest),
                          gross,
                          30 * unit(smallest) * smallest / samples,
                          2 * samples > largest ? gross : 0,
                          gross / 3,
                          gross};
  return sign_ * biases[static_cast<std::size_t>(bias_kind)];
}

double KnownEstimator::tolerance() const {
  return bias_kind == BiasKind::tolerated ? 1.5 * std::abs(bias(1)) : 0;
}

std::vector<Estimate> KnownEstimator::run(Key key, const std::vector<std::uint64_t>& at) const {
  KeyedBits bits{key};
  std::vector<Estimate> estimates;
  SampleSum all;
  std::uint64_t drawn = 0;
  for (const std::uint64_t size : at) {
    if (!snapshots) {
      all = {};
      drawn = 0;
    }
    const SampleSum more = draw_sum(noise, size - std::exchange(drawn, size), chance_, mass_, bits);
    all = {all.sum + more.sum, std::min(all.lowest, more.lowest), std::max(all.highest, more.highest)};
    const auto samples = static_cast<double>(size);
    const auto placed = [&](double sample) { return 1 + gain * (sample - 1) + bias(samples); };
    const double value = placed(all.sum / samples);
    estimates.push_back({value, samples, placed(all.lowest), placed(all.highest), value != 0 ? 1U : 0U});
  }
  return estimates;
}

}  // namespace varbench
