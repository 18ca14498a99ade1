#include "varbench/integrands/analytic/assembly.hpp"

#include "varbench/integrands/kernel.hpp"

namespace varbench::analytic {
namespace {

Integrand of_one_stage(Stage stage, Wide exact, std::optional<double> variance) {
  stage.base.variance = variance;
  return {
      .stages = {std::move(stage)}, .reference = Reference{static_cast<double>(exact)}, .variance = variance};
}

}  // namespace

Option dimension_option(int fallback, int most) {
  return {"dimension", fmt::format("The number of coordinates, d: 1 to {}.", most), fallback};
}

int read_dimension(const Options& options, int most) {
  return static_cast<int>(options.integer("dimension", 1, most));
}

Integrand mean_under(Distribution measure, SharedFunction function, Wide exact,
                     std::optional<double> variance) {
  return of_one_stage(stage_under(std::move(measure), std::move(function)), exact, variance);
}

Integrand on_box(const Domain& domain, SharedFunction function, Wide exact, std::optional<double> variance) {
  return of_one_stage(bounded_stage(domain, std::move(function)), exact, variance);
}

Integrand on_unit_cube(int dimension, SharedFunction function, Wide exact, std::optional<double> variance) {
  return on_box(Domain::cube(dimension), std::move(function), exact, variance);
}

Integrand region_of_cube(int dimension, SharedFunction function, Wide volume) {
  return on_unit_cube(dimension, std::move(function), volume, static_cast<double>(volume * (1 - volume)));
}

void add_technique(Integrand& integrand, Technique technique, std::optional<double> variance) {
  technique.variance = variance;
  integrand.stages.front().techniques.push_back(std::move(technique));
}

void add_control(Integrand& integrand, const char* name, SharedFunction function, Wide exact) {
  integrand.controls.push_back({name, std::move(function), static_cast<double>(exact)});
}

void add_line_control(Integrand& integrand) {
  const auto line = []<class Real>(Point<Real> x) {
    Real sum = 0.0;
    for (int i = 0; i < x.size(); ++i) sum += x[i];
    return sum;
  };
  add_control(integrand, "line", make_function(line), integrand.dimension() / 2.0);
}

}  // namespace varbench::analytic
