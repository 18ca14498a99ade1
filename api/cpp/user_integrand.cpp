#include <set>

#include "varbench/api/cpp/catalog.hpp"
#include "varbench/api/cpp/registration.hpp"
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

}  // namespace

std::shared_ptr<const StageFunction> stage_function_of(BlockFunction f) {
  return std::make_shared<UserFunction>(std::move(f));
}

void Catalog::add_code(const IntegrandSpec& spec, const UserCode<BlockFunction>& f) {
  record(IntegrandEntry::kind, spec.name, [&] {
    const Technique base = base_technique(spec.domain);
    require_point_of(spec.domain, "f", f);
    const std::vector<std::string> channels = channel_names(spec.channels, f.outputs);
    check_exact(spec.exact, spec.exact_error, channels);
    if (!spec.reference.is_null())
      read_reference_setting(Options("", {{"reference", "", spec.reference}}, {}));
    const std::optional<double> tolerance = bias_tolerance_for(spec.bias_tolerance, f.single_precision);
    const auto make = [=](const Options& options) {
      const Channel channel = chosen_channel(options, channels);
      const auto function = stage_function_of(
          one_channel_of(f.make(options), channel, code_identity("f of " + spec.name, options)));
      return Integrand{.stages = {{.domain = spec.domain, .function = function, .base = base}},
                       .reference = exact_reference(spec.exact, spec.exact_error, options, channel),
                       .bias_tolerance = tolerance,
                       .channel = channel,
                       .is_costly = true,
                       .reference_setting = spec.reference};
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
