#pragma once

#include <cmath>
#include <optional>

namespace varbench {

/// The value of an integral, against which estimates are judged.
struct Reference {
  double value = 0;
  /// A bound on the error of a computed or published value; 0 for an exact one.
  double error = 0;
  /// The integral of |f|. It is needed only where the value is 0.
  std::optional<double> absolute_integral = {};

  bool is_computed() const { return error > 0; }

  /// The divisor of relative errors: |value|, or the integral of |f| where the value may be 0, or else 1.
  double scale() const {
    const double size = std::abs(value) > error ? std::abs(value) : absolute_integral.value_or(0);
    return size > 0 ? size : 1;
  }
};

}  // namespace varbench
