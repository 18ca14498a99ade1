#pragma once

#include <atomic>
#include <cmath>
#include <string_view>
#include <vector>

#include "varbench/estimators/registries.hpp"
#include "varbench/integrands/checking/integrand_testing.hpp"

// For this project's tests alone. Entries are given as a name, or as the JSON of a suite file.

namespace varbench {

inline const Registries& test_registries() {
  static const Registries registries = built_in_registries();
  return registries;
}

inline std::shared_ptr<const Sampler> test_sampler(std::string_view entry) {
  return test_registries().make_sampler(test_registries().samplers.choose(test_entry(entry)));
}

inline std::shared_ptr<const Estimator> test_estimator(std::string_view entry, const Integrand& integrand) {
  return test_registries().make_estimator(test_registries().estimators.choose(test_entry(entry)), integrand);
}

/// Counts the points that reach the function that it wraps.
class CountingFunction final : public StageFunction {
 public:
  explicit CountingFunction(SharedFunction inner) : inner_(std::move(inner)) {}

  void evaluate(int count, ConstColumns state, ConstColumns x, const StageValues& out) const override {
    points += count;
    inner_->evaluate(count, state, x, out);
  }

  mutable std::atomic<int> points = 0;

 private:
  SharedFunction inner_;
};

inline int points_seen(const Stage& stage) {
  return dynamic_cast<const CountingFunction&>(*stage.function).points;
}

inline Estimate estimate_once(std::string_view entry, const Integrand& integrand, Count samples) {
  return test_estimator(entry, integrand)->prepare(*test_sampler("independent"), samples)->estimate(Key(1));
}

/// The moments of replicates, with their standard errors.
struct Replicated {
  double mean = 0;
  double mean_error = 0;
  double variance = 0;
  double variance_error = 0;
  double evaluations = 0;
};

inline Replicated replicate(const Estimator& estimator, const Sampler& sampler, Count samples, int replicates,
                            Key key = Key(1)) {
  const auto run = estimator.prepare(sampler, samples);
  Replicated found;
  std::vector<double> values;
  for (int r = 0; r < replicates; ++r) {
    const Estimate estimate = run->estimate(key.for_replicate(r));
    values.push_back(estimate.value);
    found.mean += estimate.value / replicates;
    found.evaluations += estimate.evaluations / replicates;
  }
  double fourth = 0;
  for (const double value : values) {
    const double squared = (value - found.mean) * (value - found.mean);
    found.variance += squared / (replicates - 1);
    fourth += squared * squared / replicates;
  }
  found.mean_error = std::sqrt(found.variance / replicates);
  found.variance_error = std::sqrt(std::abs(fourth - found.variance * found.variance) / replicates);
  return found;
}

}  // namespace varbench
