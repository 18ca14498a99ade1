#include "varbench/integrands/analytic/analytic_families.hpp"
#include "varbench/integrands/analytic/asian_prices.hpp"
#include "varbench/integrands/analytic/assembly.hpp"
#include "varbench/integrands/distributions/normal.hpp"
#include "varbench/integrands/kernel.hpp"

namespace varbench::analytic {
namespace {

constexpr double spot_price = 100;

std::string read_construction(const Options& options) {
  const std::string path = options.choice("path", {"steps", "bridge", "pca"});
  return path == "steps" ? "cholesky" : path;
}

std::shared_ptr<const Covariance> brownian_covariance(int dates) {
  std::vector<std::vector<double>> rows(dates);
  for (int s = 1; s <= dates; ++s) {
    for (int t = 1; t <= dates; ++t) rows[s - 1].push_back(std::min(s, t));
  }
  return factored_covariance(std::move(rows));
}

/// What the options on the geometric mean G and on the arithmetic mean share. The coordinates are a standard
/// Brownian motion at the times 1, 2, ..., `dates`.
struct AsianModel {
  explicit AsianModel(const Options& options)
      : dates(read_dimension(options, max_correlated_dimension)),
        strike(options.number("strike", 1, 10'000)),
        volatility(options.number("volatility", 0.01, 2)),
        rate(options.number("rate", -1, 1)),
        drift(rate - options.number("dividend", -1, 1) - square(volatility) / 2),
        construction(read_construction(options)) {
    if (geometric.distance() > 8)
      options.reject("strike", "the option all but never pays; give a lower strike");
  }

  auto payoff() const {
    return [discount = discount, strike = strike](auto average) {
      return discount * max(average - strike, 0.0);
    };
  }

  SharedFunction of_geometric_mean(auto value) const {
    return make_function(
        [value, centre = centre, weight = step_deviation / dates]<class Real>(Point<Real> x) {
          Real sum = 0.0;
          for (int i = 0; i < x.size(); ++i) sum += x[i];
          return value(exp(centre + weight * sum));
        });
  }

  /// By how many deviations log G lies above its centre where f peaks, if the payoff is straight in log G.
  Wide peak_shift() const { return (geometric.distance() + sqrt(square(geometric.distance()) + 4)) / 2; }

  /// The paths whose log G is `shift` deviations higher than the market's. Each date moves in proportion to
  /// its covariance with the mean of the path.
  Distribution paths(Wide shift) const {
    std::vector<double> mean;
    for (int t = 1; t <= dates; ++t)
      mean.push_back(static_cast<double>(shift * t * (2 * dates + 1 - t) / (2 * dates) / deviation_of_mean));
    return normal_distribution(mean, covariance, construction);
  }

  /// The option whose payoff, before discounting, has these moments.
  Integrand integrand(SharedFunction function, Wide mean, Wide mean_square) const {
    return mean_under(paths(0), std::move(function), discount * mean, variance(mean, mean_square));
  }

  Technique shifted(const Integrand& integrand) const {
    return technique_from("shifted", paths(peak_shift()), integrand.stages[0].domain);
  }

  std::optional<double> variance(Wide mean, Wide mean_square) const {
    return variance_from(discount * mean, square(discount) * mean_square);
  }

  int dates;
  double strike, volatility, rate, drift;
  std::string construction;
  std::shared_ptr<const Covariance> covariance = brownian_covariance(dates);
  double discount = exp(-rate);
  /// The deviation of log price from one date to the next.
  double step_deviation = volatility / sqrt(dates);
  /// log G is centre + step_deviation * the mean of the path.
  double centre = log(spot_price) + drift * (dates + 1) / (2 * dates);
  Wide deviation_of_mean = sqrt((dates + 1) * (2 * dates + 1) / (6.0L * dates));
  LognormalCall geometric{centre, (step_deviation * deviation_of_mean), strike};
};

Integrand make_asian_option(const Options& options) {
  const AsianModel model(options);
  const LognormalCall& call = model.geometric;
  Integrand integrand =
      model.integrand(model.of_geometric_mean(model.payoff()), call.mean(), call.mean_square(0));
  add_technique(integrand, model.shifted(integrand),
                model.variance(call.mean(), call.mean_square(model.peak_shift())));
  add_control(integrand, "average", model.of_geometric_mean([](auto average) { return average; }),
              exp(call.centre + square(call.deviation) / 2));
  return integrand;
}

Integrand make_arithmetic_asian_option(const Options& options) {
  const AsianModel model(options);
  const double step_mean = model.drift / model.dates;
  const auto payoff = [payoff = model.payoff(), step_mean,
                       scale = model.step_deviation]<class Real>(Point<Real> x) {
    Real sum = 0.0;
    for (int i = 0; i < x.size(); ++i) sum += exp(step_mean * (i + 1) + scale * x[i]);
    return payoff(sum * (spot_price / x.size()));
  };

  const ArithmeticCall call{spot_price, model.dates, step_mean, model.step_deviation, model.strike};
  const auto [mean, mean_square] = call.moments(2);
  Integrand integrand = model.integrand(make_function(payoff), mean, mean_square);
  // A coarser grid has a far larger error of its own, and other rounding errors.
  const Wide error = 4 * abs(call.moments(1.7).mean - mean) + 1e-12 * mean;
  integrand.reference->error = static_cast<double>(model.discount * error);
  add_technique(integrand, model.shifted(integrand), {});
  add_control(integrand, "geometric", model.of_geometric_mean(model.payoff()),
              model.discount * model.geometric.mean());
  return integrand;
}

IntegrandEntry asian_entry(const char* name, std::string_view mean, char symbol,
                           Integrand (*make)(const Options&)) {
  return {.name = name,
          .summary = fmt::format(
              "A one-year call on the {} mean of a price, which starts at 100, over d dates.", mean),
          .formula = fmt::format(
              "the mean of exp(-rate) max({0} - strike, 0), with {0} that mean along the Black-Scholes path, "
              "under a standard Brownian motion x at the times 1 to d",
              symbol),
          .tags = {"qmc", "kinked", "unbounded", "high-dimensional"},
          .options = {dimension_option(10, max_correlated_dimension),
                      {"strike",
                       "1 to 10000, and at most 8 deviations above the geometric mean, in logarithms.", 100},
                      {"volatility", "0.01 to 2.", 0.2},
                      {"rate", "The rate of interest: -1 to 1.", 0.06},
                      {"dividend", "The yield: -1 to 1.", 0.03},
                      {"path",
                       "The construction of all estimators that name none: `steps` in time order, which is "
                       "`cholesky`, a Brownian `bridge`, or principal components, `pca`.",
                       "steps"}},
          .make = make};
}

}  // namespace

IntegrandEntry asian_option() { return asian_entry("asian-option", "geometric", 'G', make_asian_option); }

IntegrandEntry arithmetic_asian_option() {
  return asian_entry("arithmetic-asian-option", "arithmetic", 'A', make_arithmetic_asian_option);
}

}  // namespace varbench::analytic
