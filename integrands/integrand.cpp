#include "varbench/integrands/integrand.hpp"

#include <algorithm>

#include "varbench/integrands/techniques/uniform.hpp"

namespace varbench {

const Technique* Stage::find_technique(std::string_view name) const {
  for (const std::vector<Technique>* list : {&techniques, &constructions}) {
    const auto found = std::ranges::find(*list, name, &Technique::name);
    if (found != list->end()) return &*found;
  }
  return name == base.name ? &base : nullptr;
}

std::vector<const Technique*> Stage::all_techniques() const {
  std::vector<const Technique*> all(techniques.size() + 1, &base);
  for (std::size_t i = 0; i < techniques.size(); ++i) all[i] = &techniques[i];
  return all;
}

int Integrand::dimension() const {
  int total = 0;
  for (const Stage& stage : stages) total += stage.domain.dimension();
  return total;
}

int Integrand::delta_techniques() const {
  return stages.empty()
             ? 0
             : static_cast<int>(std::ranges::count(stages[0].techniques, true, &Technique::has_delta));
}

std::string Integrand::id_of_all_channels() const {
  if (channel.count == 1) return id;
  const std::string ending = fmt::format("{}={})", channel_option, channel.name);
  if (!id.ends_with(ending) || id.size() == ending.size()) return id;
  const std::size_t separator = id.size() - ending.size() - 1;
  return id.substr(0, separator) + (id[separator] == ',' ? ")" : "");
}

std::vector<std::string> Integrand::technique_names() const {
  std::vector<std::string> names;
  for (const Stage& stage : stages) {
    for (const Technique& technique : stage.techniques) {
      if (std::ranges::find(names, technique.name) == names.end()) names.push_back(technique.name);
    }
  }
  return names;
}

SharedFunction followed_by(SharedFunction f, std::function<void(int, ConstColumns, double*)> change) {
  struct Changed final : StageFunction {
    void evaluate(int count, ConstColumns state, ConstColumns x, const StageValues& out) const override {
      first->evaluate(count, state, x, out);
      then(count, x, out.added);
    }

    SharedFunction first;
    decltype(change) then;
  };
  const auto changed = std::make_shared<Changed>();
  changed->first = std::move(f);
  changed->then = std::move(change);
  return changed;
}

Stage bounded_stage(Domain domain, SharedFunction function, std::vector<Technique> techniques) {
  Technique base = uniform_technique(domain);
  return {.domain = std::move(domain),
          .function = std::move(function),
          .base = std::move(base),
          .techniques = std::move(techniques)};
}

}  // namespace varbench
