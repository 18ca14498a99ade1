#include "varbench/core/key.hpp"
#include "varbench/integrands/analytic/analytic_families.hpp"
#include "varbench/integrands/analytic/assembly.hpp"
#include "varbench/integrands/kernel.hpp"
#include "varbench/integrands/techniques/analytic_techniques.hpp"

// Genz's six families. Each has a coefficient a and a place w on every axis.

namespace varbench::analytic {
namespace {

struct GenzAxis {
  double a;
  double w;
};
using GenzAxes = std::vector<GenzAxis>;

/// Whether `sharpness` is the mean of the coefficients or their sum. Families that are functions of the one
/// number a . x take the sum, so that they keep their character as the dimension grows.
enum class Sharpness { mean, sum };

std::vector<Option> genz_options(Sharpness kind, double sharpness, const char* centre_help = nullptr) {
  std::vector<Option> options{
      dimension_option(2),
      {"sharpness",
       fmt::format("The {} of the coefficients a: 0.01 to 100.", kind == Sharpness::sum ? "sum" : "mean"),
       sharpness},
      {"instance", "0 makes all axes alike. Any other whole number seeds a random choice for each axis.", 0}};
  if (centre_help != nullptr) {
    options.push_back({"centre", fmt::format("{}, w, in instance 0: 0.001 to 1.", centre_help), 0.4});
  }
  return options;
}

GenzAxes genz_axes(const Options& options, Sharpness kind, double centre) {
  const int dimension = read_dimension(options);
  const double mean = options.number("sharpness", 0.01, 100) / (kind == Sharpness::sum ? dimension : 1);
  const std::int64_t instance = options.integer("instance", 0, 1'000'000'000);
  GenzAxes axes(dimension, {mean, centre});
  if (instance == 0) return axes;

  const Key key = Key(instance).child("genz");
  double total = 0;
  for (int i = 0; i < dimension; ++i) {
    axes[i] = {key.child(2 * i).uniform(), key.child(2 * i + 1).uniform()};
    total += axes[i].a;
  }
  for (GenzAxis& axis : axes) axis.a *= mean * dimension / total;
  return axes;
}

GenzAxes genz_axes(const Options& options, Sharpness kind) {
  return genz_axes(options, kind, options.number("centre", 0.001, 1));
}

template <class Factor>
Wide product_over(const GenzAxes& axes, Factor factor) {
  Wide product = 1;
  for (const auto [a, w] : axes) product *= factor(Wide{a}, Wide{w});
  return product;
}

template <class Real>
Real weighted_sum(const GenzAxes& axes, Point<Real> x) {
  Real sum = 0.0;
  for (int i = 0; i < x.size(); ++i) sum += axes[i].a * x[i];
  return sum;
}

/// A peak at w on each axis, `width` / a wide.
std::vector<Peak> genz_peaks(const GenzAxes& axes, double width) {
  std::vector<Peak> peaks;
  peaks.reserve(axes.size());
  for (const auto [a, w] : axes) peaks.push_back({.centre = w, .width = width / a});
  return peaks;
}

/// exp(g), in two passes. One long chain of dependent operations would keep the CPU from overlapping vectors.
SharedFunction exponential_of(SharedFunction g) {
  return followed_by(std::move(g), [](int count, ConstColumns /*x*/, double* values) {
    for_points(count, [values]<class Real>(int i) { store(values + i, exp(load<Real>(values + i))); });
  });
}

/// `moment(k)` is the integral of f^k.
template <class Moment>
Integrand genz_integrand(const Options& options, SharedFunction f, Moment moment) {
  const Wide mean = moment(1);
  const double exact = in_double_range(mean, options, "dimension");
  return on_unit_cube(read_dimension(options), std::move(f), exact, variance_from(mean, moment(2)));
}

/// The variance of f / pdf for the pdf in proportion to the square root of f.
template <class Moment>
std::optional<double> tempered_variance(Moment moment) {
  return variance_from(moment(1), moment(0.5) * moment(1.5));
}

Integrand make_oscillatory(const Options& options) {
  const GenzAxes axes = genz_axes(options, Sharpness::sum);
  const double phase = 2 * std::numbers::pi * axes[0].w;
  Wide middle_phase = phase;
  for (const GenzAxis& axis : axes) middle_phase += axis.a / 2;
  const auto harmonic = [&](int k) {
    return cos(k * middle_phase) *
           product_over(axes, [k](Wide a, Wide) { return sin(k * a / 2) / (k * a / 2); });
  };
  const auto f = [=](auto x) { return cos(phase + weighted_sum(axes, x)); };
  return genz_integrand(options, make_function(f),
                        [&](int k) { return k == 1 ? harmonic(1) : (1 + harmonic(2)) / 2; });
}

Integrand make_product_peak(const Options& options) {
  const GenzAxes axes = genz_axes(options, Sharpness::mean);
  const double height =
      in_double_range(product_over(axes, [](Wide a, Wide) { return a * a; }), options, "dimension");
  const auto f = [=]<class Real>(Point<Real> x) {
    Real product = 1.0;
    for (int i = 0; i < x.size(); ++i) product *= 1.0 + square(axes[i].a * (x[i] - axes[i].w));
    return height / product;
  };
  // The integrals of one factor and of its square.
  const auto first = [](Wide a, Wide w) { return a * (atan(a * w) + atan(a * (1 - w))); };
  const auto second = [&](Wide a, Wide w) {
    const auto end = [a](Wide t) { return a * a * t / (1 + square(a * t)); };
    return a * a / 2 * (first(a, w) + end(w) + end(1 - w));
  };
  const Wide mean = product_over(axes, first);
  Integrand integrand = genz_integrand(options, make_function(f),
                                       [&](int k) { return k == 1 ? mean : product_over(axes, second); });
  const Wide weighted_square = product_over(
      axes, [&](Wide a, Wide w) { return first(a / 2, w) * (first(a, w) + 3 * second(a, w) / (a * a)); });
  add_technique(integrand, cauchy_technique("cauchy", genz_peaks(axes, 2)),
                variance_from(mean, weighted_square));
  return integrand;
}

/// The integral of (1 + a . x)^-power. The usual sum over corners cancels to nothing in high dimensions, so
/// this writes y^-power as the mean of exp(-t (y - 1)) over a gamma variable t, which separates the axes. The
/// trapezoid rule in log t then converges geometrically, on terms that are positive and have a single peak.
Wide corner_peak_integral(const GenzAxes& axes, int power) {
  const Wide step = 0.25L / sqrt(power + 2);
  const Wide top = log(power + 12 * sqrt(power) + 60);
  const Wide log_scale = std::lgamma(static_cast<Wide>(power));
  Wide sum = 0;
  Wide log_largest = whole_line.low;
  for (int node = 0;; ++node) {
    const Wide log_t = top - node * step;
    const Wide t = exp(log_t);
    const Wide transform = product_over(axes, [t](Wide a, Wide) { return exponential_integral(-a * t); });
    const Wide log_term = power * log_t - t - log_scale + log(transform);
    if (log_term < log_largest - 50) return sum * step;
    log_largest = std::max(log_largest, log_term);
    sum += exp(log_term);
  }
}

Integrand make_corner_peak(const Options& options) {
  const GenzAxes axes = genz_axes(options, Sharpness::sum, 0);
  const int power = read_dimension(options) + 1;
  const auto f = [=](auto x) { return integer_power(1.0 / (1.0 + weighted_sum(axes, x)), power); };
  Integrand integrand =
      genz_integrand(options, make_function(f), [&](int k) { return corner_peak_integral(axes, k * power); });
  // Each axis falls as log f does at the middle of the cube.
  std::vector<Peak> peaks = genz_peaks(axes, (1 + options.number("sharpness") / 2) / power);
  for (Peak& peak : peaks) peak.centre = 0;
  add_technique(integrand, exponential_technique("exponential", peaks), std::nullopt);
  return integrand;
}

Integrand make_gaussian(const Options& options) {
  const GenzAxes axes = genz_axes(options, Sharpness::mean);
  // Loading each axis's coefficients takes longer than the arithmetic, so axes that are alike share theirs.
  const auto alike = [a = axes[0].a, w = axes[0].w]<class Real>(Point<Real> x) {
    Real sum = 0.0;
    for (int i = 0; i < x.size(); ++i) sum += square(x[i] - w);
    return -a * a * sum;
  };
  const auto unlike = [axes]<class Real>(Point<Real> x) {
    Real exponent = 0.0;
    for (int i = 0; i < x.size(); ++i) exponent -= square(axes[i].a * (x[i] - axes[i].w));
    return exponent;
  };
  const auto moment = [&](Wide k) {
    return product_over(axes, [k](Wide a, Wide w) { return gaussian_integral(k * a * a, w); });
  };
  const SharedFunction log_f = options.number("instance") == 0 ? make_function(alike) : make_function(unlike);
  Integrand integrand = genz_integrand(options, exponential_of(log_f), moment);
  add_technique(integrand, normal_technique("normal", genz_peaks(axes, 1)), tempered_variance(moment));
  return integrand;
}

Integrand make_continuous(const Options& options) {
  const GenzAxes axes = genz_axes(options, Sharpness::mean);
  const auto log_f = [=]<class Real>(Point<Real> x) {
    Real exponent = 0.0;
    for (int i = 0; i < x.size(); ++i) exponent -= axes[i].a * abs(x[i] - axes[i].w);
    return exponent;
  };
  const auto moment = [&](Wide k) {
    return product_over(axes, [k](Wide a, Wide w) {
      return exponential_integral(-k * a, w) + exponential_integral(-k * a, 1 - w);
    });
  };
  Integrand integrand = genz_integrand(options, exponential_of(make_function(log_f)), moment);
  add_technique(integrand, exponential_technique("laplace", genz_peaks(axes, 2)), tempered_variance(moment));
  return integrand;
}

Integrand make_discontinuous(const Options& options) {
  GenzAxes axes = genz_axes(options, Sharpness::sum);
  std::vector<Bounds> support(axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) support[i].high = axes[i].w = i < 2 ? axes[i].w : 1;
  const auto f = [=](auto x) {
    const int second = std::min(1, x.size() - 1);
    return select(x[0] <= axes[0].w && x[second] <= axes[second].w, exp(weighted_sum(axes, x)), 0.0);
  };
  const auto moment = [&](Wide k) {
    return product_over(axes, [k](Wide a, Wide w) { return exponential_integral(k * a, w); });
  };
  Integrand integrand = genz_integrand(options, make_function(f), moment);
  const Wide volume = product_over(axes, [](Wide, Wide w) { return w; });
  add_technique(integrand, box_technique("support", support), variance_from(moment(1), volume * moment(2)));
  return integrand;
}

}  // namespace

IntegrandEntry genz_oscillatory() {
  return {.name = "genz-oscillatory",
          .summary = "A plane wave, whose crests and troughs nearly cancel.",
          .formula = "cos(2 pi w_1 + sum a_i x_i) on [0, 1]^d",
          .tags = {"genz", "smooth", "sign-changing", "high-dimensional"},
          .options = genz_options(Sharpness::sum, 6, "The phase in turns"),
          .make = make_oscillatory};
}

IntegrandEntry genz_product_peak() {
  return {.name = "genz-product-peak",
          .summary = "A peak with slowly falling sides; `cauchy` is twice as wide.",
          .formula = "prod 1 / (a_i^-2 + (x_i - w_i)^2) on [0, 1]^d",
          .tags = {"genz", "smooth", "peaked", "high-dimensional"},
          .options = genz_options(Sharpness::mean, 3, "The place of the peak"),
          .make = make_product_peak};
}

IntegrandEntry genz_corner_peak() {
  return {.name = "genz-corner-peak",
          .summary = "A peak in one corner, which does not factor by axis.",
          .formula = "(1 + sum a_i x_i)^-(d + 1) on [0, 1]^d",
          .tags = {"genz", "smooth", "peaked", "high-dimensional"},
          .options = genz_options(Sharpness::sum, 1.5),
          .make = make_corner_peak};
}

IntegrandEntry genz_gaussian() {
  return {.name = "genz-gaussian",
          .summary = "A bell; `normal` follows its square root.",
          .formula = "exp(-sum a_i^2 (x_i - w_i)^2) on [0, 1]^d",
          .tags = {"genz", "smooth", "peaked", "high-dimensional"},
          .options = genz_options(Sharpness::mean, 2, "The place of the peak"),
          .make = make_gaussian};
}

IntegrandEntry genz_continuous() {
  return {.name = "genz-continuous",
          .summary = "A peak with a kink on every axis; `laplace` follows its square root.",
          .formula = "exp(-sum a_i |x_i - w_i|) on [0, 1]^d",
          .tags = {"genz", "kinked", "peaked", "high-dimensional"},
          .options = genz_options(Sharpness::mean, 2, "The place of the peak"),
          .make = make_continuous};
}

IntegrandEntry genz_discontinuous() {
  return {.name = "genz-discontinuous",
          .summary = "An exponential that drops to 0 across two faces parallel to the axes.",
          .formula = "exp(sum a_i x_i) where x_1 <= w_1 and x_2 <= w_2, else 0, on [0, 1]^d",
          .tags = {"genz", "discontinuous", "high-dimensional"},
          .options = genz_options(Sharpness::sum, 4, "The place of the jumps"),
          .make = make_discontinuous};
}

}  // namespace varbench::analytic
