#include "varbench/core/text/rounded.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

namespace varbench {

double rounded_to_digits(double value, int digits) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, digits - 1)
          .ptr;
  std::from_chars(text.data(), end, value);
  return value;
}

int digits_for(double value, double uncertainty) {
  const double digits = std::floor(std::log10(std::abs(value))) - std::floor(std::log10(uncertainty)) + 1;
  return digits >= 1 ? static_cast<int>(std::min(digits, 17.0)) : 1;
}

std::string value_text(double value, double uncertainty) {
  const int digits = uncertainty > 0 ? digits_for(value, uncertainty) : digits_of_exact;
  // Rounded first, 120 does not become 1.2e+02.
  return fmt::format("{:.{}g}", rounded_to_digits(value, digits), std::max(digits, 6));
}

std::string signed_text(double value, double uncertainty) {
  return (std::signbit(value) ? "" : "+") + value_text(value, uncertainty);
}

std::string plus_or_minus_text(double value, double uncertainty) {
  return fmt::format("{} ± {:g}", value_text(value, uncertainty), rounded_to_digits(uncertainty, 2));
}

}  // namespace varbench
