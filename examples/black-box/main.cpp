// Code that knows nothing of varbench. Try: example-black-box run examples/black-box/suite.json
#include <random>

#include <varbench/varbench.hpp>

namespace {

double throw_darts(std::uint64_t seed, std::uint64_t darts) {
  std::mt19937_64 generator(seed);
  std::uniform_real_distribution<double> uniform;
  double hits = 0;
  for (std::uint64_t i = 0; i < darts; ++i) {
    const double x = uniform(generator);
    const double y = uniform(generator);
    if (x * x + y * y < 1) ++hits;
  }
  return 4 * hits / static_cast<double>(darts);
}

}  // namespace

int main(int argc, char** argv) {
  varbench::Catalog catalog = varbench::built_ins();
  catalog.add_integrand({.name = "pi", .domain = {{0, 1}}, .exact = std::numbers::pi},
                        [](auto x) { return 4 * sqrt(1 - x[0] * x[0]); });
  catalog.add_estimator({.name = "darts", .integrand = "pi"}, throw_darts);
  return varbench::main(argc, argv, catalog);
}
