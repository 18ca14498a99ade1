#include "varbench/reports/listing/listing.hpp"

#include <algorithm>
#include <cmath>

#include "varbench/core/embedded.hpp"
#include "varbench/core/text/spec.hpp"
#include "varbench/estimators/registries.hpp"
#include "varbench/suites/references/reference_value.hpp"
#include "varbench/suites/suite.hpp"

namespace varbench {
namespace {

/// JSON has no infinity.
Value variance_fact(std::optional<double> variance) {
  if (!variance) return {};
  return std::isinf(*variance) ? Value("infinite") : Value(*variance);
}

Value technique_facts(const Integrand& integrand) {
  Value::List techniques;
  for (const std::string& name : integrand.technique_names()) {
    bool covers = true;
    std::optional<double> variance;
    for (const Stage& stage : integrand.stages) {
      const Technique* technique = stage.find_technique(name);
      if (technique == nullptr) continue;
      covers = covers && technique->covers;
      if (!integrand.is_staged()) variance = technique->variance;
    }
    techniques.emplace_back(
        Value::Object{{"name", name}, {"covers", covers}, {"variance", variance_fact(variance)}});
  }
  return techniques;
}

template <class Entry>
Listed listed_entry(const Entry& entry) {
  Listed item{.kind = std::string(Entry::kind), .name = entry.name, .summary = entry.summary};
  if constexpr (requires { entry.options; }) item.options = entry.options;
  if constexpr (requires { entry.formula; }) {
    item.formula = entry.formula;
    item.tags = entry.tags;
  }
  return item;
}

/// A suite is its own best description, and a start for the user's file.
std::string built_in_suite_text(const std::string& name) {
  const auto files = built_in_suite_files();
  return std::string(std::ranges::find(files, name + ".json", &EmbeddedFile::name)->contents);
}

std::vector<Listed> everything_listed(const Registries& registries) {
  std::vector<Listed> items;
  const auto add_all = [&](const auto& registry) {
    for (const auto& entry : registry) items.push_back(listed_entry(entry));
  };
  add_all(registries.integrands);
  add_all(registries.estimators);
  add_all(registries.heuristics);
  add_all(registries.samplers);
  for (const std::string& name : built_in_suite_names()) {
    items.push_back({"suite", name, to_text(read_suite(name).value["description"])});
  }
  return items;
}

/// The exact value, the dimension, the techniques and so on, of an entry such as a suite file holds.
Value integrand_facts(const Value& entry, const Registries& registries) {
  // Channels are a sweep, which the first stands for.
  const std::vector<Choice> choices = registries.integrands.expand(entry);
  const Integrand integrand = registries.make_integrand(choices.front());
  if (std::ssize(choices) > integrand.channel.count) {
    throw InputError("{} is a sweep; give one value for each option", to_text(entry));
  }
  // No run sets the proportion here, so costly code is not called.
  const std::optional<Reference> reference = integrand.is_costly || !integrand.f_is_whole()
                                                 ? integrand.reference
                                                 : find_reference(integrand).reference;
  Value::List controls;
  controls.reserve(integrand.controls.size());
  for (const Control& control : integrand.controls) controls.emplace_back(control.name);
  return Value::Object{{"id", integrand.id},
                       {"dimension", integrand.dimension()},
                       {"stages", integrand.stages.size()},
                       {"exact", reference ? Value(reference->value) : Value()},
                       {"exact_error", reference ? Value(reference->error) : Value()},
                       {"variance", variance_fact(integrand.variance)},
                       {"techniques", technique_facts(integrand)},
                       {"controls", controls}};
}

}  // namespace

std::vector<Listed> listed_of_kind(const std::optional<std::string>& kind, const Registries& registries) {
  if (kind && std::ranges::count(listed_kinds, *kind) == 0) throw unknown_name("kind", *kind, listed_kinds);
  std::vector<Listed> items = everything_listed(registries);
  std::erase_if(items, [&](const Listed& item) { return kind && *kind != item.kind + "s"; });
  return items;
}

void add_facts(std::span<Listed> items, const Registries& registries) {
  for (Listed& item : items) {
    if (item.kind == "integrand") item.facts = integrand_facts(item.name, registries);
  }
}

std::string description_of(const std::string& typed, const Registries& registries) {
  std::vector<Listed> items = everything_listed(registries);
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Listed::name);
  const Value entry = std::ranges::count(names, typed) != 0 ? Value(typed) : parse_spec(typed);
  const std::string name = to_text(entry.object() != nullptr ? entry["use"] : entry);
  std::erase_if(items, [&](const Listed& item) { return item.name != name; });
  if (items.empty()) throw unknown_name("name", name, names);

  std::string text;
  for (Listed& item : items) {
    if (item.kind == "integrand") item.facts = integrand_facts(entry, registries);
    if (!text.empty()) text += "\n";
    text += item.kind == "suite" ? built_in_suite_text(name) : description_text(item);
  }
  return text;
}

}  // namespace varbench
