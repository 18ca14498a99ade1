#include <cstdio>

#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/tools/calibration/calibration.hpp"

namespace varbench {

bool Frequency::show(std::string_view what, double low, double high) const {
  // The level of one line's test, by Bonferroni: a calibration prints up to a hundred lines.
  constexpr double level = 0.001 / 100;
  const double share = static_cast<double>(times) / chances;
  const bool fine = chances > 0 && binomial_tail(times, chances, high) > level &&
                    binomial_tail(chances - times, chances, 1 - low) > level;
  const char* mark = share >= low && share <= high ? "ok" : "off";
  fmt::print("{:4} {:>7} of {:<7} {:6.2f}%  {}\n", fine ? mark : "BAD", times, chances, 100 * share, what);
  std::fflush(stdout);
  return fine;
}

}  // namespace varbench
