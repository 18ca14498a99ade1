#include <cstdlib>
#include <exception>
#include <string>
#include <vector>

#include "varbench/tools/calibration/calibration.hpp"

namespace {

constexpr const char* calibration_usage = R"(Usage: varbench-calibration RUNS [PART...]

Measures how often verdicts and the gate are wrong. A PART is `verdicts`, `power`, `coverage`, `time`, `formulas`,
`renders`, or a suite of healthy cells to count false alarms on. The default, from the top of the source tree, is
  verdicts renders power tools/calibration/hard.json ci
Two parts take RUNS as their number of cells. `targets` tests time-to-error against long runs. `claims` tests every kind
of figure on made-up estimators; with any ending, as in `claims-2`, it takes other seeds.
)";

bool calibrate_part(const std::string& part, int runs) {
  if (part.starts_with("claims")) return varbench::calibrate_claims(runs, part);
  if (part == "verdicts") return varbench::calibrate_verdicts(runs);
  if (part == "targets") return varbench::calibrate_targets(runs);
  if (part == "formulas") return varbench::calibrate_formulas(runs);
  if (part == "power") return varbench::calibrate_power(runs);
  if (part == "coverage") return varbench::calibrate_coverage(runs);
  if (part == "renders") return varbench::calibrate_renders(runs);
  if (part == "time") return varbench::calibrate_time(runs);
  return varbench::calibrate_healthy_suite(part, runs);
}

}  // namespace

int main(int argc, char** argv) try {
  const int runs = argc > 1 ? static_cast<int>(std::strtol(argv[1], nullptr, 10)) : 0;
  if (runs < 1) {
    std::fputs(calibration_usage, stderr);
    return 2;
  }
  std::vector<std::string> parts(argv + 2, argv + argc);
  if (parts.empty()) parts = {"verdicts", "renders", "power", "tools/calibration/hard.json", "ci"};
  bool fine = true;
  for (const std::string& part : parts) fine &= calibrate_part(part, runs);
  return fine ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "varbench-calibration: %s\n", error.what());
  return 2;
}
