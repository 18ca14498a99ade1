#include "varbench/estimators/registries.hpp"

#include "varbench/estimators/methods/methods.hpp"
#include "varbench/estimators/plans/plans.hpp"
#include "varbench/estimators/samplers/samplers.hpp"

namespace varbench {
namespace {

/// The entry, with a sweep over the techniques wherever it or an entry inside it leaves them open.
Value sweep_techniques(const Value& resolved, const Registry<EstimatorEntry>& estimators,
                       const Value::List& techniques) {
  const bool for_each = estimators.at(*resolved["use"].text()).one_for_each_technique;
  Value::Object members = *resolved.object();
  for (auto& [key, value] : members) {
    if (for_each && key == "technique" && value.is_null()) value = techniques;
    if (value["use"].text() != nullptr) value = sweep_techniques(value, estimators, techniques);
  }
  return members;
}

}  // namespace

std::vector<Choice> Registries::estimator_variants(const Choice& choice, const Integrand& integrand) const {
  const std::vector<std::string> names = integrand.technique_names();
  if (names.empty()) return {choice};
  const Value swept = sweep_techniques(choice.resolved, estimators, Value::List(names.begin(), names.end()));
  return swept == choice.resolved ? std::vector{choice} : estimators.expand(swept);
}

Registries built_in_registries() {
  Registries registries{.integrands = built_in_integrands()};
  const auto add_all = [](auto& registry, auto entries) {
    for (auto& entry : entries) registry.add(std::move(entry));
  };
  add_all(registries.estimators, plan_estimators());
  add_all(registries.estimators, method_estimators());
  add_all(registries.samplers, built_in_samplers());
  add_all(registries.heuristics, built_in_heuristics());
  return registries;
}

}  // namespace varbench
