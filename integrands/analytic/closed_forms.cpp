#include "varbench/integrands/analytic/closed_forms.hpp"

#include <cmath>
#include <limits>

#include <boost/math/quadrature/gauss.hpp>

namespace varbench::analytic {

double in_double_range(Wide value, const Options& options, std::string_view option) {
  // The margin leaves room for errors far below the value and for samples far above it.
  if (!(std::abs(value) >= 1e-280 && std::abs(value) <= 1e280)) {
    options.reject(option,
                   fmt::format("with these options the values are too {} for a double; give a smaller {}",
                               std::abs(value) < 1 ? "small" : "large", option));
  }
  return static_cast<double>(value);
}

std::optional<double> variance_from(Wide mean, Wide mean_square) {
  const Wide variance = mean_square - mean * mean;
  const bool has_digits = variance > 1e11 * std::numeric_limits<Wide>::epsilon() * mean_square;
  if (!has_digits || !std::isnormal(static_cast<double>(variance))) return std::nullopt;
  return static_cast<double>(variance);
}

double power_law_variance(double power, double pdf_power) {
  const double margin = 2 * power - pdf_power + 1;
  if (margin <= 0) return std::numeric_limits<double>::infinity();
  return std::pow((power - pdf_power) / (power + 1), 2) / ((pdf_power + 1) * margin);
}

Wide gaussian_integral(Wide rate, Wide centre, Bounds bounds) {
  const Wide root = std::sqrt(rate);
  return std::sqrt(wide_pi) / (2 * root) *
         (std::erf(root * (bounds.high - centre)) + std::erf(root * (centre - bounds.low)));
}

Wide exponential_integral(Wide rate, Wide length) { return std::expm1(rate * length) / rate; }

Wide normal_tail(Wide x) { return std::erfc(x / std::numbers::sqrt2_v<Wide>) / 2; }

Wide smooth_integral(const std::function<Wide(Wide)>& function, Bounds bounds) {
  return boost::math::quadrature::gauss<Wide, 30>::integrate(function, Wide{bounds.low}, Wide{bounds.high});
}

}  // namespace varbench::analytic
