#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "varbench/reports/run_suite.hpp"

// Measures how often verdicts and the gate are wrong. Each part prints its figures, and returns whether all
// are within what docs/gate.md promises.

namespace varbench {

/// How often something happened.
struct Frequency {
  std::uint64_t times = 0;
  std::uint64_t chances = 0;

  void add(bool happened) {
    times += happened ? 1 : 0;
    ++chances;
  }

  /// Prints a line, and returns whether the share lies from `low` to `high`.
  bool show(std::string_view what, double low, double high) const {
    const double share = static_cast<double>(times) / static_cast<double>(chances);
    const bool fine = share >= low && share <= high;
    fmt::print("{:4} {:>7} of {:<7} {:6.2f}%  {}\n", fine ? "ok" : "BAD", times, chances, 100 * share, what);
    std::fflush(stdout);
    return fine;
  }
};

inline Report run_with_seed(Suite& suite, const Registries& registries, std::uint64_t seed,
                            const RunOptions& options = {.timing = false}) {
  suite.seed = seed;
  return run_suite(suite, registries, options);
}

/// False alarms and the coverage of intervals, on a suite of healthy cells.
bool calibrate_healthy_suite(const std::string& name, int runs);

/// How often a fault planted in one cell of the `ci` suite is caught.
bool calibrate_power(int runs);

/// The same for a doubled time. It is the only part whose figures depend on the machine.
bool calibrate_time(int runs);

/// The verdicts on heavy and light tails, an event that is never hit, and a constant.
bool calibrate_verdicts(int runs);

}  // namespace varbench
