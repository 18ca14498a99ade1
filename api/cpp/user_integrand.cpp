#include <set>

#include "varbench/api/cpp/catalog.hpp"
#include "varbench/api/cpp/registration.hpp"
#include "varbench/integrands/formula/distribution_entry.hpp"
#include "varbench/integrands/formula/formula_technique.hpp"
#include "varbench/integrands/techniques/uniform.hpp"
#include "varbench/suites/references/allowance.hpp"

namespace varbench {
namespace {

class UserFunction final : public StageFunction {
 public:
  explicit UserFunction(BlockFunction f) : f_(std::move(f)) {}

  void evaluate(int count, ConstColumns /*state*/, ConstColumns x, const StageValues& out) const override {
    f_(count, x, {out.added, 1});
  }

 private:
  BlockFunction f_;
};

Technique base_technique(const Domain& domain) {
  if (domain.coordinates() < 1 || domain.coordinates() > max_dimension) {
    throw InputError("the domain has {} axes; give from 1 to {}", domain.coordinates(), max_dimension);
  }
  for (const Bounds side : domain.bounds) {
    if (!(side.low < side.high)) {
      throw InputError("an axis runs from {} to {}; put the lower bound first", side.low, side.high);
    }
  }
  if (domain.is_bounded()) return uniform_technique(domain);
  const std::vector<std::set<int>> one_stage(1);
  const formula::StageLayout layout(domain.bounds, one_stage);
  return formula::compile_technique(formula::default_map(layout, 0), layout).technique;
}

/// The stage's domain and base technique. The caller sets its function.
Stage stage_of(const IntegrandSpec& spec) {
  if (spec.measure.is_null()) return {.domain = spec.domain, .base = base_technique(spec.domain)};
  if (spec.domain.coordinates() > 0)
    throw InputError("the measure's support is the domain; leave .domain out");
  if (spec.dimension < 0 || spec.dimension > max_dimension)
    throw InputError("dimension is {}; give one from 1 to {}", spec.dimension, max_dimension);
  return stage_under(formula::read_distribution(spec.measure, spec.dimension), nullptr);
}

}  // namespace

SharedFunction stage_function_of(BlockFunction f) { return std::make_shared<UserFunction>(std::move(f)); }

void Catalog::add_code(const IntegrandSpec& spec, const UserCode<BlockFunction>& f,
                       const UserCode<BlockFunction>& log_density) {
  record(IntegrandEntry::kind, spec.name, [&] {
    const Stage bare = stage_of(spec);
    require_point_of(bare.domain, "f", f);
    require_point_of(bare.domain, "log_density", log_density);
    if (log_density.make && log_density.outputs != 1) throw InputError("log_density must return one number");
    const std::vector<std::string> channels = channel_names(spec.channels, f.outputs);
    check_exact(spec.exact, spec.exact_error, channels);
    if (!spec.reference.is_null())
      read_reference_setting(Options("", {{"reference", "", spec.reference}}, {}));
    if (!(spec.at_least <= spec.at_most))
      throw InputError("at_least is {} and at_most {}; give two numbers in that order", spec.at_least,
                       spec.at_most);
    const std::optional<double> tolerance = bias_tolerance_for(spec.bias_tolerance, f.single_precision);
    const auto make = [=](const Options& options) {
      const Channel channel = chosen_channel(options, channels);
      Stage stage = bare;
      stage.function = stage_function_of(
          one_channel_of(f.make(options), channel, code_identity("f of " + spec.name, options)));
      return Integrand{.stages = {stage},
                       .reference = exact_reference(spec.exact, spec.exact_error, options, channel),
                       .log_density = log_density.make
                                          ? stage_function_of(shared_by_channels(
                                                log_density.make(options), channel,
                                                code_identity("log_density of " + spec.name, options)))
                                          : nullptr,
                       .bias_tolerance = tolerance,
                       .channel = channel,
                       .is_costly = true,
                       .reference_setting = spec.reference,
                       .at_least = spec.at_least,
                       .at_most = spec.at_most};
    };
    IntegrandEntry entry{.name = spec.name,
                         .summary = spec.summary,
                         .formula = spec.formula,
                         .tags = spec.tags,
                         .options = declared_options(spec.options, IntegrandEntry::kind),
                         .make = make};
    declare_channels(entry, channels);
    put_integrand(std::move(entry), false);
  });
}

}  // namespace varbench
