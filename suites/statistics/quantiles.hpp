#pragma once

// A `level` is the chance of lying beyond the quantile, on either side.

namespace varbench {

/// The chance that a run of healthy cells raises any alarm.
inline constexpr double false_alarm_level = 0.001;
inline constexpr double interval_level = 0.05;
inline constexpr double normal_95 = 1.959963984540054;

double normal_quantile(double level);

/// The degrees of freedom may be infinite.
double student_quantile(double level, double degrees_of_freedom);

/// The chance of `heads` or more in `tosses` throws of a coin that shows heads with probability `chance`.
double binomial_tail(int heads, int tosses, double chance);

}  // namespace varbench
