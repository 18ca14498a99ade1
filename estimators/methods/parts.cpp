#include "varbench/estimators/methods/parts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "varbench/core/lanes.hpp"
#include "varbench/estimators/samplers/independent.hpp"
#include "varbench/estimators/shared/technique_choice.hpp"
#include "varbench/integrands/checking/trial_points.hpp"

namespace varbench {

Option warp_option() {
  return {"technique", "The technique that warps the points. Left out, that of `plain`."};
}

std::string chosen_warp(const Options& options, const Integrand& integrand) {
  if (!options.has("technique")) return {};
  std::string name = options.text("technique");
  require_technique(integrand, name);
  return name;
}

const Stage& single_stage(const Integrand& integrand) {
  if (integrand.is_staged()) throw NotApplicable("it needs an integrand of one stage");
  return integrand.stages.front();
}

Option pilot_option(double fraction) {
  return {"pilot", "The fraction of the samples that the pilot takes.", fraction};
}

double pilot_fraction(const Options& options) {
  const double fraction = options.number("pilot");
  if (fraction <= 0 || fraction >= 1)
    options.reject("pilot", "give a fraction above 0 and below 1, such as 0.1");
  return fraction;
}

Count pilot_size(Count samples, double fraction, Count least, Count least_left) {
  if (samples < least + least_left) {
    throw NotApplicable("{} samples are too few: the pilot needs {}, and the estimate {}", samples, least,
                        least_left);
  }
  return std::clamp(static_cast<Count>(fraction * samples), least, samples - least_left);
}

SidePoints::SidePoints(const Sampler& sampler, int dimension)
    : points_(independent_sampler().open(dimension, max_samples)),
      deterministic_(sampler.traits().deterministic) {}

PointSet& SidePoints::start(Key key) {
  points_->start((deterministic_ ? Key() : key).child("side"), max_samples);
  return *points_;
}

double inverse_size(int count, const double* values) {
  Lanes sizes = 0.0;
  for_lanes(count,
            [&](int i) { sizes = max(sizes, select(lane_numbers() < count - i, abs(load(values + i)), 0)); });
  const double largest = std::ranges::max(to_array(sizes));
  return std::isnormal(largest) ? 1 / largest : 0;
}

double dot_columns(int count, const double* a, const double* b) {
  Lanes sum = 0.0;
  for_lanes(count, [&](int i) { sum += load(a + i) * load(b + i); });
  const auto lanes = to_array(sum);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

void for_scattered_blocks(int dimension, const std::function<void(int, Columns)>& body) {
  for_trial_blocks(dimension, 4096, scattered(Key()), [&](Columns u) { body(block_size, u); });
}

}  // namespace varbench
