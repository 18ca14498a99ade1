#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "varbench/core/key.hpp"
#include "varbench/estimators/estimate.hpp"

// Made-up estimators of an integral that is 1, whose bias and variance are known at every size.

namespace varbench {

enum class NoiseKind { none, normal, skewed, zero_or_one, fireflies, heavy_tail };
inline constexpr std::array<std::string_view, 6> noise_names{"no noise", "normal noise", "skewed noise",
                                                             "0 or 1",   "fireflies",    "a heavy tail"};

enum class BiasKind { none, slight, gross, falling, late, tolerated, expected };
inline constexpr std::size_t bias_kinds = 7;

/// Picks one of `choices` at random.
template <class Choices>
auto pick(Key key, const Choices& choices) {
  return choices[key.bits() % std::size(choices)];
}

struct KnownEstimator {
  /// Draws its noise, bias, sizes and replicates.
  explicit KnownEstimator(Key key);

  /// The standard deviation of one estimate; infinite for a heavy tail.
  double deviation(double samples) const;
  double bias(double samples) const;
  double tolerance() const;

  /// One estimate at each of these rising sizes, with the extremes of its contributions.
  std::vector<Estimate> run(Key key, const std::vector<std::uint64_t>& at) const;

  NoiseKind noise;
  BiasKind bias_kind;
  std::vector<std::uint64_t> sizes;
  std::uint64_t replicates;
  /// Whether a replicate's sizes are snapshots of one run.
  bool snapshots;
  /// Scales each sample's error.
  double gain = 1;
  /// Scales the standard error in which the bias is given: sqrt(2) where the yardstick has noise too.
  double error_factor = 1;

 private:
  /// The standard error of the mean of all replicates, or what stands for it where that is 0 or infinite.
  double unit(double samples) const;

  double sign_;
  /// The chance of a 1 or of a firefly, and the fireflies' share of the integral.
  double chance_ = 0;
  double mass_ = 0;
};

}  // namespace varbench
