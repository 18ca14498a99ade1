#include "varbench/api/python/own_code.hpp"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "varbench/api/cpp/estimator_binding.hpp"
#include "varbench/api/cpp/registration.hpp"
#include "varbench/api/python/own_estimators.hpp"
#include "varbench/api/python/supervisor.hpp"
#include "varbench/core/text/json.hpp"
#include "varbench/integrands/formula/formula_integrand.hpp"

namespace varbench::python {
namespace {

/// Starts the name of each entry, so that a user's `sobol` is not the built-in one.
constexpr std::string_view own_prefix = "python:";
/// A sample of typical NumPy code, in additions. It sizes the work on references and checks.
constexpr double interpreted_cost = 512;

std::string text_of(py::handle owner, const char* name) { return owner.attr(name).cast<std::string>(); }
bool flag_of(py::handle owner, const char* name) { return owner.attr(name).cast<bool>(); }
std::string entry_name(py::handle owner) { return std::string(own_prefix) + text_of(owner, "name"); }

/// The rows of `from` are `stride` apart, and those of `to` have no gaps.
void transpose(const double* from, std::size_t rows, std::size_t columns, std::size_t stride, double* to) {
  // A tile of each array stays in the first-level cache.
  constexpr std::size_t tile = 64;
  for (std::size_t first = 0; first < columns; first += tile) {
    const std::size_t end = std::min(first + tile, columns);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t column = first; column < end; ++column)
        to[column * rows + row] = from[row * stride + column];
    }
  }
}

template <class Function>
UserCode<Function> fixed_code(CodeFacts facts, Function function) {
  return {facts, [function = std::move(function)](const Options&) { return function; }};
}

}  // namespace

OwnCode::OwnCode(py::handle code) {
  for (const py::handle way : code.attr("ways")) {
    ways_[{text_of(way, "integrand"), text_of(way, "technique")}] = {flag_of(way, "traced"),
                                                                     text_of(way, "reason")};
  }
  for (const py::handle integrand : code.attr("integrands")) add_integrand(integrand);
  for (const py::handle sampler : code.attr("samplers")) add_sampler(sampler);
  for (const py::handle estimator : code.attr("estimators")) add_estimator(estimator);
  catalog_.check();
  if (!lookahead_.is_needed()) return;
  for (const EstimatorEntry& entry : built_ins_.estimators) {
    catalog_.estimators.replace(with_lookahead(entry, built_ins_, lookahead_));
  }
}

BlockFunction OwnCode::block_function(py::handle function, int inputs, int outputs, bool draws) {
  calls_python_ = true;
  const auto batch = [=](std::size_t count, const double* in, std::size_t stride, double* out) {
    Supervisor::instance().call([&] {
      // Each call gets an array of its own, with a row for each point, which it may change or keep.
      const Array points = Array::with_shape(count, inputs);
      transpose(in, inputs, count, stride, points.numbers().data());
      const Array result(call_python(function, points.object()));
      if (result.numbers().size() != count * outputs) throw Error("a function's result has the wrong size");
      transpose(result.numbers().data(), count, outputs, outputs, out);
    });
  };
  return lookahead_.add(batch, inputs, outputs, draws);
}

// A formula's entry gives the domain, the exact value and whatever was traced. The rest is put in its place.
void OwnCode::add_integrand(py::handle integrand) {
  FormulaIntegrand read = std::move(read_formula_integrands(parse_value(text_of(integrand, "entry")))[0]);
  Integrand& made = read.integrand;
  const int dimension = made.dimension();
  if (const py::object f = integrand.attr("f"); !f.is_none()) {
    made.stages[0].function = stage_function_of(block_function(f, dimension, 1, false));
    made.stages[0].cost = interpreted_cost;
    made.search = nullptr;
    made.is_costly = true;
    made.bias_tolerance = bias_tolerance_for({}, flag_of(integrand, "single_precision"));
    read.formula.replace(0, read.formula.find(" on "), "a Python function");
  }
  made.coverage_is_unknown = true;
  const std::string name = entry_name(integrand);
  catalog_.integrands.add({.name = name,
                           .summary = "Python code that the interpreter runs.",
                           .formula = read.formula,
                           .tags = read.tags,
                           .make = [made](const Options&) { return made; }});

  for (const py::handle technique : integrand.attr("techniques")) {
    const int uniforms = technique.attr("uniforms").cast<int>();
    const SampleFunction sample =
        [draw = block_function(technique.attr("sample"), uniforms, dimension, true)](
            int count, ConstColumns u, SampleColumns out) { draw(count, u, out.x); };
    catalog_.add_code(TechniqueSpec{.name = text_of(technique, "name"), .integrand = name},
                      fixed_code({.inputs = uniforms, .outputs = dimension}, sample),
                      fixed_code({.outputs = 1}, block_function(technique.attr("pdf"), dimension, 1, false)));
  }
}

void OwnCode::add_sampler(py::handle sampler) {
  calls_python_ = true;
  const SetFunction make = [function = py::handle(sampler.attr("make")), name = text_of(sampler, "name")](
                               Count size, int dimension, std::uint64_t seed, std::span<double> out) {
    std::size_t made = 0;
    const auto call = [&] {
      const Array points(call_python(function, size, dimension, short_seed(seed)));
      made = points.numbers().size();
      std::copy_n(points.numbers().begin(), std::min(made, out.size()), out.begin());
    };
    Supervisor::instance().call(call, name);
    return made;
  };
  catalog_.add_code(
      SamplerSpec{.name = entry_name(sampler), .deterministic = flag_of(sampler, "deterministic")},
      fixed_code({.single_precision = flag_of(sampler, "single_precision")}, lookahead_.add(make)));
}

void OwnCode::add_estimator(py::handle estimator) {
  calls_python_ = true;
  const EstimatorSpec spec{.name = entry_name(estimator),
                           .expected_bias = flag_of(estimator, "expected_bias"),
                           .brings_own_points = true};
  const auto make = [this, function = py::handle(estimator.attr("estimate")),
                     name = text_of(estimator, "name")](const Options&, const Integrand& integrand,
                                                        EstimatorTraits traits) {
    return called_estimator(function, name, integrand, traits, lookahead_);
  };
  catalog_.estimators.add(user_estimator_entry(spec, {}, make));
}

std::optional<PythonCode> OwnCode::code_of(const Cell& cell) const {
  if (!cell.estimator->made) return {};
  std::set<std::string> parts{""};
  const auto [drawn_from, weighed_by] = cell.estimator->made->techniques();
  for (const auto& techniques : {drawn_from, weighed_by}) {
    for (const Technique* technique : techniques) parts.insert(technique->name);
  }
  bool traced = true;
  std::vector<std::string> reasons;
  for (const std::string& part : parts) {
    const auto way = ways_.find({cell.integrand->choice.id, part});
    if (way == ways_.end()) continue;
    traced &= way->second.traced;
    reasons.push_back(way->second.reason);
  }
  for (const auto& [kind, choice] :
       {std::pair("estimator", &cell.estimator->choice), std::pair("sampler", &cell.sampler->choice)}) {
    if (!choice->use.starts_with(own_prefix)) continue;
    traced = false;
    reasons.push_back(fmt::format("The {0} '{1}' is interpreted, as every Python {0} is.", kind, choice->id));
  }
  if (reasons.empty()) return {};
  return PythonCode{traced, fmt::to_string(fmt::join(reasons, "\n"))};
}

}  // namespace varbench::python
