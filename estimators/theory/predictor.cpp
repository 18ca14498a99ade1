#include "varbench/estimators/theory/predictor.hpp"

#include <algorithm>

namespace varbench {
namespace {

/// No variance is predicted for more jittered cells than this, as the work grows with their number.
constexpr Count most_jittered_cells = Count{1} << 20;

}  // namespace

CubeSample sample_of(CubeFunction& function) {
  return {function.dimension(), [&function](int count, ConstColumns u, Columns out) {
            std::copy_n(function.evaluate(count, u), count, out[0]);
          }};
}

TrueMoments MomentSource::mean_of(const CubeSample& sample, Count count, std::vector<double> name,
                                  Effort effort) {
  if (failed_ || (jittered_ && (sample.dimension != 1 || count > most_jittered_cells))) {
    return TrueMoments::unknown();
  }
  const Count cells = jittered_ ? count : 1;
  effort.thorough = thorough_;
  name.push_back(cells);
  name.push_back(thorough_);
  const auto [entry, is_new] = memory_.try_emplace(std::move(name), TrueMoments::unknown());
  if (is_new) entry->second = cube_moments(sample, effort, cells);
  failed_ = !entry->second.is_known();
  return entry->second.scaled(1, count);
}

std::optional<double> Predictor::variance(const Sampler& sampler, Count samples,
                                          const std::function<TrueMoments(MomentSource&)>& estimate) const {
  const SamplerTraits::Theory theory = sampler.traits().theory;
  if (theory == SamplerTraits::Theory::none || !integrand_.affords_theory) return {};
  const std::scoped_lock lock(mutex_);
  for (const bool thorough : {false, true}) {
    MomentSource source(memory_, theory == SamplerTraits::Theory::jittered, thorough);
    const TrueMoments moments = estimate(source);
    if (!moments.is_known() || moments.variance_error > prediction_tolerance * moments.variance) return {};
    // A biased estimator's mean is unknown, so the next best sign is that the same grid resolves f itself.
    if (finds_the_integral(moments, samples) || (biased_ && plain_finds_the_integral(thorough))) {
      return moments.variance;
    }
  }
  return {};
}

bool Predictor::finds_the_integral(const TrueMoments& estimate, Count samples) const {
  if (!integrand_.reference) return false;
  const Reference& reference = *integrand_.reference;
  // A peak with this little mass must be narrower than 1e-7 to move the variance by a thousandth.
  const double harmless = 1e-5 * std::sqrt(estimate.variance * samples);
  const double rounding = integrand_.bias_tolerance.value_or(1e-11) * std::abs(reference.value);
  return std::abs(estimate.mean - reference.value) <=
         estimate.mean_error + reference.error + harmless + rounding;
}

bool Predictor::plain_finds_the_integral(bool thorough) const {
  CubeFunction plain(integrand_);
  const TrueMoments moments = MomentSource(memory_, false, thorough).mean_of(sample_of(plain), 1, {});
  return moments.is_known() && finds_the_integral(moments, 1);
}

}  // namespace varbench
