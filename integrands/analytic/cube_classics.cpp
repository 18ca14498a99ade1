#include "varbench/integrands/analytic/analytic_families.hpp"
#include "varbench/integrands/analytic/assembly.hpp"
#include "varbench/integrands/kernel.hpp"

// Functions on which quasi-Monte Carlo methods are usually compared.

namespace varbench::analytic {
namespace {

using std::numbers::pi;

/// With more factors of mean 1 than this, most values of their product are too small for a double.
constexpr int max_factors = 1000;

/// The variance of a product of independent factors, each of mean 1 and the given variance.
double product_variance(int factors, double variance) { return expm1(factors * log1p(variance)); }

template <class Real>
Real unit_wedge(Real x) {
  return abs(4.0 * x - 2.0);
}

Integrand make_sobol_g(const Options& options) {
  const int dimension = read_dimension(options, max_factors);
  const double growth = options.number("growth", 0, 1000);
  std::vector<double> weights(dimension);
  Wide log_mean_square = 0;
  for (int i = 0; i < dimension; ++i) {
    weights[i] = 1 / (1 + growth * i);
    log_mean_square += log1p(square(weights[i]) / 3);
  }
  const auto f = [weights]<class Real>(Point<Real> x) {
    Real product = 1.0;
    for (int i = 0; i < x.size(); ++i) product *= 1.0 + weights[i] * (unit_wedge(x[i]) - 1.0);
    return product;
  };
  return on_unit_cube(dimension, make_function(f), 1, static_cast<double>(expm1(log_mean_square)));
}

SharedFunction product_of(auto factor) {
  return make_function([factor]<class Real>(Point<Real> x) {
    Real product = 1.0;
    for (int i = 0; i < x.size(); ++i) product *= factor(x[i]);
    return product;
  });
}

Integrand make_roos_arnold(const Options& options) {
  const int dimension = read_dimension(options, max_factors);
  const std::string form = options.choice("form", {"sum", "product", "sines"});
  if (form == "product") {
    const auto factor = [](auto x) { return unit_wedge(x); };
    return on_unit_cube(dimension, product_of(factor), 1, product_variance(dimension, 1.0 / 3));
  }
  if (form == "sines") {
    const auto factor = [](auto x) { return pi / 2 * sin(pi * x); };
    return on_unit_cube(dimension, product_of(factor), 1, product_variance(dimension, pi * pi / 8 - 1));
  }
  const auto f = [share = 1.0 / dimension]<class Real>(Point<Real> x) {
    Real sum = 0.0;
    for (int i = 0; i < x.size(); ++i) sum += unit_wedge(x[i]);
    return share * sum;
  };
  return on_unit_cube(dimension, make_function(f), 1, 1.0 / (3 * dimension));
}

Integrand make_morokoff_caflisch(const Options& options) {
  const int dimension = read_dimension(options);
  const double power = 1.0 / dimension;
  const auto f = [power, log_scale = dimension * log1p(power)]<class Real>(Point<Real> x) {
    // One logarithm serves this many coordinates, whose product cannot underflow.
    constexpr int group = 16;
    Real log_product = 0.0;
    for (int first = 0; first < x.size(); first += group) {
      Real product = 1.0;
      for (int i = first; i < std::min(first + group, x.size()); ++i) product *= x[i];
      log_product += log(product);
    }
    return exp(log_scale + power * log_product);
  };
  Integrand integrand =
      on_unit_cube(dimension, make_function(f), 1, product_variance(dimension, power / (dimension + 2)));
  add_line_control(integrand);
  return integrand;
}

// The function and its moments follow one recursion: f = -x_1 (1 + the same function of the other axes).
Integrand make_bratley(const Options& options) {
  const int dimension = read_dimension(options);
  const auto f = []<class Real>(Point<Real> x) {
    Real value = 0.0;
    for (int i = x.size() - 1; i >= 0; --i) value = -x[i] * (1.0 + value);
    return value;
  };
  Wide mean = 0;
  Wide mean_square = 0;
  for (int i = 0; i < dimension; ++i) {
    mean_square = (1 + 2 * mean + mean_square) / 3;
    mean = -(1 + mean) / 2;
  }
  return on_unit_cube(dimension, make_function(f), mean, variance_from(mean, mean_square));
}

/// The uniform density on [-pi, pi]^3, which makes the integral the mean of Ishigami's function.
constexpr double ishigami_density = 1 / (8 * pi * pi * pi);

Integrand make_ishigami(const Options& options) {
  const double a = options.number("a", 0.001, 1000);
  const double b = options.number("b", 0, 1000);
  const auto f = [a, b](auto x) {
    return ishigami_density * (sin(x[0]) * (1.0 + b * square(square(x[2]))) + a * square(sin(x[1])));
  };
  const double reach = b * integer_power(pi, 4);
  Integrand integrand = on_box(Domain::cube(3, {-pi, pi}), make_function(f), a / 2,
                               0.5 + a * a / 8 + reach / 5 + square(reach) / 18);
  add_control(integrand, "second-term",
              make_function([](auto x) { return ishigami_density * square(sin(x[1])); }), 0.5);
  return integrand;
}

}  // namespace

IntegrandEntry sobol_g() {
  return {.name = "sobol-g",
          .summary = "A product in which each axis matters less than the one before.",
          .formula = "prod (|4 x_i - 2| + a_i) / (1 + a_i) on [0, 1]^d, with a_i = growth (i - 1)",
          .tags = {"qmc", "kinked", "high-dimensional"},
          .options = {dimension_option(8, max_factors), {"growth", "0 (all axes alike) to 1000.", 1}},
          .make = make_sobol_g};
}

IntegrandEntry roos_arnold() {
  return {.name = "roos-arnold",
          .summary = "All axes matter alike: easy as a sum, and ever harder with the dimension as a product.",
          .formula = "mean |4 x_i - 2|, prod |4 x_i - 2| or prod (pi / 2) sin(pi x_i) on [0, 1]^d",
          .tags = {"qmc", "kinked", "high-dimensional"},
          .options = {dimension_option(8, max_factors), {"form", "`sum`, `product` or `sines`.", "sum"}},
          .make = make_roos_arnold};
}

IntegrandEntry morokoff_caflisch() {
  return {.name = "morokoff-caflisch",
          .summary = "A geometric mean: steep at the faces, and nearly additive in high dimensions.",
          .formula = "(1 + 1 / d)^d prod x_i^(1 / d) on [0, 1]^d",
          .tags = {"qmc", "kinked", "high-dimensional"},
          .options = {dimension_option(8)},
          .make = make_morokoff_caflisch};
}

IntegrandEntry bratley() {
  return {.name = "bratley",
          .summary = "An alternating sum of products, ruled by its first few axes in any dimension.",
          .formula = "sum (-1)^i x_1 x_2 ... x_i on [0, 1]^d",
          .tags = {"qmc", "smooth", "high-dimensional"},
          .options = {dimension_option(8)},
          .make = make_bratley};
}

IntegrandEntry ishigami() {
  return {
      .name = "ishigami",
      .summary = "Its third axis acts only jointly with the first, which a Latin hypercube cannot stratify.",
      .formula = "(sin(x_1) (1 + b x_3^4) + a sin(x_2)^2) / (2 pi)^3 on [-pi, pi]^3",
      .tags = {"qmc", "smooth", "sign-changing"},
      .options = {{"a", "0.001 to 1000.", 7}, {"b", "0 to 1000.", 0.1}},
      .make = make_ishigami};
}

}  // namespace varbench::analytic
