#include <random>

#include "varbench/suites/sources/tables/analysis.hpp"
#include "varbench/tools/calibration/calibration.hpp"

namespace varbench {
namespace {

/// The verdict on a renderer whose samples are normal about 1, and now and then a firefly. Their chance, mass
/// and spread of heights, and the number of rows, vary with the seed. The largest size expects 3 to 3,000.
Verdict verdict_on_fireflies(std::uint64_t seed, double bias) {
  std::mt19937_64 random(seed);
  const auto log_uniform = [&](double low, double high) {
    return std::exp(std::uniform_real_distribution(std::log(low), std::log(high))(random));
  };
  const auto rows = static_cast<int>(log_uniform(16, 256));
  const double chance = log_uniform(3, 3000) / (rows * 65'536.0);
  const double mass = log_uniform(0.01, 1);
  const double sigma = static_cast<double>(seed % 3) / 2;
  std::lognormal_distribution<> height(-sigma * sigma / 2, std::max(sigma, 1e-9));
  std::string text = "samples,estimate\n";
  for (int samples = 16; samples <= 65'536; samples *= 8) {
    for (int row = 0; row < rows; ++row) {
      double estimate = std::normal_distribution(1 + bias, 0.5 / std::sqrt(samples))(random);
      for (int i = std::poisson_distribution(chance * samples)(random); i > 0; --i)
        estimate += mass / chance * height(random) / samples;
      text += fmt::format("{},{}\n", samples, estimate);
    }
  }
  return analyze_table(parse_estimate_table(text, {}), {.exact = 1 + mass}).cells.front().verdict;
}

}  // namespace

bool calibrate_firefly_tables(int runs) {
  Frequency accused;
  Frequency caught;
  for (int seed = 1; seed <= runs; ++seed) {
    accused.add(verdict_on_fireflies(seed, 0) == Verdict::biased);
    caught.add(verdict_on_fireflies(seed, 3) == Verdict::biased);
  }
  const bool fine = accused.show("healthy tables with fireflies called biased", 0, 1.0 / 200);
  return caught.show("the same called biased when 4 times too bright", 0.9, 1) && fine;
}

}  // namespace varbench
