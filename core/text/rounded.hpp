#pragma once

#include <string>

// A number is shown to the place of its uncertainty: further digits would be noise.

namespace varbench {

/// The nearest number of so many significant digits, which takes little room in JSON.
double rounded_to_digits(double value, int digits);

/// The significant digits of `value` down to the place of the first digit of `uncertainty`: from 1 to 17.
int digits_for(double value, double uncertainty);

/// A value without any uncertainty is shown with up to this many digits.
inline constexpr int digits_of_exact = 10;

/// Such as `-0.090541` for an uncertainty of 5.5e-6.
std::string value_text(double value, double uncertainty);

/// The same with its sign, even if that is `+`.
std::string signed_text(double value, double uncertainty);

/// Such as `-0.090541 ± 5.5e-06`.
std::string plus_or_minus_text(double value, double uncertainty);

}  // namespace varbench
