// One of each thing that can be registered. Try: example-library run examples/library/suite.json
#include <varbench/varbench.hpp>

int main(int argc, char** argv) {
  using std::numbers::pi;
  varbench::Catalog catalog = varbench::built_ins();

  // A generic lambda is vectorised.
  catalog.add_integrand({.name = "bump", .domain = {{0, 1}}, .exact = 2 / pi},
                        [](auto x) { return sin(pi * x[0]); });

  // Ordinary lambdas work too: the inverse CDF, and the pdf.
  catalog.add_technique(
      {.name = "tent", .integrand = "bump"},
      [](double u) { return u < 0.5 ? std::sqrt(u / 2) : 1 - std::sqrt((1 - u) / 2); },
      [](double x) { return 4 * std::min(x, 1 - x); });

  catalog.add_heuristic({.name = "root"}, [](std::span<const double> terms, int i) {
    double sum = 0;
    for (const double term : terms) sum += std::sqrt(term);
    return std::sqrt(terms[i]) / sum;
  });

  // Multiples of an irrational number on each axis, with a random shift.
  catalog.add_sampler({.name = "kronecker"}, [](varbench::Coordinate at) {
    const double u = at.index * std::pow(2.0, 1.0 / (at.axis + 2)) + at.key.child(at.axis).uniform();
    return u - std::floor(u);
  });

  // Folding each axis in half keeps the points uniform, and makes f periodic.
  catalog.add_estimator({.name = "folded"}, [](varbench::Trial& trial) {
    double sum = 0;
    for (varbench::Count i = 0; i < trial.samples(); ++i) {
      const std::span<double> point = trial.next_point();
      for (double& u : point) u = 1 - std::abs(2 * u - 1);
      sum += trial.f(point);
    }
    return sum / trial.samples();
  });

  return varbench::main(argc, argv, catalog);
}
