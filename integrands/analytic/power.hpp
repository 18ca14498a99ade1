#pragma once

#include "varbench/core/lanes.hpp"

namespace varbench::analytic {

/// x^exponent for x of at least 0, by the cheapest route, since its cost enters the rankings.
class Power {
 public:
  explicit Power(double exponent)
      : exponent_(exponent), is_whole_(exponent >= 0 && exponent <= 1024 && exponent == floor(exponent)) {}

  template <class Real>
  Real operator()(Real x) const {
    if (is_whole_) return integer_power(x, static_cast<unsigned>(exponent_));
    return exponent_ == 0.5 ? sqrt(x) : exp(exponent_ * log(x));
  }

 private:
  double exponent_;
  bool is_whole_;
};

}  // namespace varbench::analytic
