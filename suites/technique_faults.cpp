#include "varbench/suites/technique_faults.hpp"

#include <algorithm>

#include "varbench/integrands/technique_check.hpp"
#include "varbench/suites/watched_warp.hpp"

namespace varbench {
namespace {

/// For each technique, in the unit of Stage::cost.
constexpr double technique_check_budget = 1 << 26;
/// A pdf that depends on earlier stages may be right for some of their points alone.
constexpr int states_checked = 4;

std::optional<std::string> fault_of_technique(const Integrand& integrand, std::size_t index,
                                              const Technique& technique) try {
  const Stage& stage = integrand.stages[index];
  const int states = integrand.state_size(index) > 0 ? states_checked : 1;
  const double cost = stage.cost + 8.0 * stage.domain.dimension();
  TechniqueCheckSettings settings{
      .samples =
          static_cast<int>(std::clamp<double>(technique_check_budget / cost, 1 << 12, 1 << 17)) / states};
  settings.tolerance = std::max(settings.tolerance, integrand.bias_tolerance.value_or(0));
  for (int turn = 0; turn < states; ++turn) {
    const Key key = Key().child("technique check").child(turn);
    const auto state = reachable_state(integrand, index, key.child("state"));
    if (!state) continue;
    if (auto fault = check_technique(stage, technique, *state, key, settings).fault()) return fault;
  }
  return {};
} catch (...) {
  return {};  // A user's function threw, which is for its cells to report.
}

}  // namespace

std::vector<TechniqueFault> find_technique_faults(const Integrand& integrand, TechniquesChecked checked) {
  std::vector<TechniqueFault> faults;
  for (std::size_t stage = 0; stage < integrand.stages.size(); ++stage) {
    const std::vector<Technique>& techniques = integrand.stages[stage].techniques;
    for (std::size_t i = 0; i < techniques.size(); ++i) {
      const bool is_untested = dynamic_cast<const UntestedWarp*>(techniques[i].warp.get()) != nullptr;
      if (checked == TechniquesChecked::untested && !is_untested) continue;
      const auto fault = fault_of_technique(integrand, stage, techniques[i]);
      if (!fault) continue;
      const std::string where = integrand.is_staged() ? fmt::format(" of stage {}", stage + 1) : "";
      faults.push_back(
          {stage,
           i,
           {"wrong-pdf",
            fmt::format("technique '{:.80}'{}: {}; make `pdf` the normalised density of `sample`",
                        techniques[i].name, where, *fault)}});
    }
  }
  return faults;
}

std::vector<Warning> warnings_of_faults_used(const Integrand& integrand,
                                             const std::vector<TechniqueFault>& faults,
                                             const std::function<void(const Integrand&)>& estimate) {
  Integrand watched = integrand;
  std::vector<std::shared_ptr<WatchedWarp>> watchers;
  for (const TechniqueFault& fault : faults) {
    std::shared_ptr<const Warp>& warp = watched.stages[fault.stage].techniques[fault.technique].warp;
    warp = watchers.emplace_back(std::make_shared<WatchedWarp>(warp));
  }
  estimate(watched);
  std::vector<Warning> warnings;
  for (std::size_t i = 0; i < faults.size(); ++i) {
    if (watchers[i]->used()) warnings.push_back(faults[i].warning);
  }
  return warnings;
}

}  // namespace varbench
