#include "varbench/suites/matrix.hpp"

#include <algorithm>
#include <atomic>
#include <map>
#include <set>

#include "varbench/estimators/technique_choice.hpp"
#include "varbench/estimators/unknown_control.hpp"
#include "varbench/suites/parallel.hpp"
#include "varbench/suites/selection.hpp"
#include "varbench/suites/technique_faults.hpp"

namespace varbench {
namespace {

using SamplerPart = std::shared_ptr<const Part<Sampler>>;

/// Only an InputError comes out, with `place` in front.
template <class Action>
Obstacle attempt_at(std::string_view place, Action action) {
  try {
    at_place(place, action);
    return {};
  } catch (const InputError&) {
    throw;
  } catch (const UnknownTechnique& reason) {
    return {.not_applicable = reason.what(), .missing_part = "technique " + reason.name};
  } catch (const UnknownControl& reason) {
    return {.not_applicable = reason.what(), .missing_part = "control " + reason.name};
  } catch (const NotApplicable& reason) {
    return {.not_applicable = reason.what()};
  } catch (...) {
    return {.failure = std::current_exception()};
  }
}

template <class Thing, class Make>
std::shared_ptr<const Part<Thing>> make_part(PlacedChoice choice, Make make) {
  auto part = std::make_shared<Part<Thing>>();
  part->choice = std::move(choice);
  part->obstacle = attempt_at(part->choice.place, [&] { part->made = make(); });
  return part;
}

/// Makes the parts and crosses them.
class Crossing {
 public:
  Crossing(const Suite& suite, const Registries& registries) : registries_(registries) {
    for (const SuiteIntegrand& entry : suite.integrands) {
      for (const PlacedChoice& choice : *entry.settings.samplers) {
        SamplerPart& part = samplers_[choice.id];
        if (!part) part = make_part<Sampler>(choice, [&] { return registries.make_sampler(choice); });
      }
    }
    // A black box ignores its sampler, but is prepared with one like any other estimator.
    own_points_ = make_part<Sampler>({{.use = "own-points", .id = "own-points", .label = "own points"}}, [&] {
      return registries.make_sampler(registries.samplers.choose("independent"));
    });
  }

  std::vector<Cell> cells_of(const SuiteIntegrand& entry) {
    const auto integrand = make_part<Integrand>(entry.choice, [&] {
      auto made = std::make_shared<Integrand>(entry.make());
      made->id = entry.choice.id;
      return made;
    });
    const std::vector<PlacedChoice> choices = variants(entry, integrand->made.get());
    std::vector<std::shared_ptr<const Part<Estimator>>> estimators(choices.size());
    for_each_in_parallel(choices.size(), [&](std::size_t i, int /*worker*/) {
      estimators[i] = make_part<Estimator>(choices[i], [&] {
        return integrand->made ? registries_.make_estimator(choices[i], *integrand->made) : nullptr;
      });
    });

    // The built-in techniques have passed the same check in the tests.
    const bool is_checked = integrand->made && entry.choice.use == "formula";
    const auto faults = is_checked ? find_technique_faults(*integrand->made) : std::vector<TechniqueFault>();

    std::vector<Cell> cells;
    for (const auto& estimator : estimators) {
      const auto estimate = [&](const Integrand& watched) { try_once(estimator->choice, watched, entry); };
      const auto warnings = faults.empty() ? std::vector<Warning>()
                                           : warnings_of_faults_used(*integrand->made, faults, estimate);
      const auto add = [&](const SamplerPart& sampler) {
        cells.push_back({fmt::format("{}/{}/{}", entry.choice.id, estimator->choice.id, sampler->choice.id),
                         &entry, integrand, estimator, sampler,
                         integrand->obstacle   ? integrand->obstacle
                         : estimator->obstacle ? estimator->obstacle
                                               : sampler->obstacle,
                         entry.settings.samples, warnings});
      };
      if (estimator->made && estimator->made->traits().brings_own_points) {
        add(own_points_);
        continue;
      }
      for (const PlacedChoice& sampler : *entry.settings.samplers) add(samplers_.at(sampler.id));
    }
    return cells;
  }

 private:
  /// Whatever goes wrong here, the cell itself will report.
  void try_once(const PlacedChoice& choice, const Integrand& integrand, const SuiteIntegrand& entry) const {
    const auto samples = static_cast<Count>(std::min<std::uint64_t>(entry.settings.samples.back(), 1 << 16));
    attempt_at(choice.place, [&] {
      registries_.make_estimator(choice, integrand)->prepare(*own_points_->made, samples)->estimate(Key());
    });
  }

  std::vector<PlacedChoice> variants(const SuiteIntegrand& entry, const Integrand* integrand) {
    std::vector<PlacedChoice> choices;
    std::set<std::pair<std::string, std::string>> seen;
    for (const PlacedChoice& choice : *entry.settings.estimators) {
      const std::string place = fmt::format("{} on {}", choice.place, entry.choice.id);
      at_place(place, [&] {
        for (Choice& variant : integrand != nullptr ? registries_.estimator_variants(choice, *integrand)
                                                    : std::vector<Choice>{choice}) {
          // `importance` may stand beside one of its own variants.
          if (!seen.emplace(variant.id, to_text(variant.options.values())).second) continue;
          check_cell_count(cells_ += entry.settings.samplers->size());
          choices.push_back({std::move(variant), place});
        }
      });
    }
    return choices;
  }

  const Registries& registries_;
  std::map<std::string, SamplerPart> samplers_;
  SamplerPart own_points_;
  std::atomic<std::size_t> cells_ = 0;
};

/// A technique or control that only some integrands have makes the others skip; one that none has is a slip.
void refuse_unknown_parts(const std::vector<Cell>& cells) {
  std::set<std::string> known;
  const Integrand* latest = nullptr;
  for (const Cell& cell : cells) {
    const Integrand* integrand = cell.integrand->made.get();
    if (integrand == nullptr || std::exchange(latest, integrand) == integrand) continue;
    for (const Control& control : integrand->controls) known.insert("control " + control.name);
    for (const Stage& stage : integrand->stages) {
      known.insert("technique " + stage.base.name);
      for (const Technique& technique : stage.techniques) known.insert("technique " + technique.name);
    }
  }
  for (const Cell& cell : cells) {
    const Obstacle& obstacle = cell.obstacle;
    if (obstacle.missing_part.empty() || known.contains(obstacle.missing_part)) continue;
    throw InputError("{}: {}", cell.estimator->choice.place, *obstacle.not_applicable);
  }
}

std::vector<Cell> all_cells(const Suite& suite, const Registries& registries) {
  Crossing crossing(suite, registries);
  std::vector<std::vector<Cell>> groups(suite.integrands.size());
  for_each_in_parallel(groups.size(), [&](std::size_t i, int /*worker*/) {
    groups[i] = crossing.cells_of(suite.integrands[i]);
  });
  std::vector<Cell> cells;
  for (std::vector<Cell>& group : groups) std::ranges::move(group, std::back_inserter(cells));
  refuse_unknown_parts(cells);
  std::set<std::string_view> ids;
  for (const Cell& cell : cells) {
    if (ids.insert(cell.id).second) continue;
    throw InputError(R"({}: two cells would have the id '{}'; change a "name" in it)", suite.name, cell.id);
  }
  return cells;
}

std::vector<Cell> chosen_cells(std::vector<Cell> cells, const Suite& suite,
                               const std::vector<std::string>& filters,
                               const std::vector<std::string>& tags) {
  std::vector<std::vector<std::string>> own_tags;
  own_tags.reserve(suite.integrands.size());
  for (const SuiteIntegrand& entry : suite.integrands) own_tags.push_back(entry.tags);
  const std::vector<bool> tagged = at_place("--tag", [&] { return filter_tags(own_tags, tags); });
  std::erase_if(cells, [&](const Cell& cell) { return !tagged[cell.entry - suite.integrands.data()]; });

  std::vector<std::string_view> ids(cells.size());
  std::ranges::transform(cells, ids.begin(), &Cell::id);
  const std::vector<bool> matched = filter_ids(ids, filters);
  std::vector<Cell> chosen;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (matched[i]) chosen.push_back(std::move(cells[i]));
  }
  return chosen;
}

void check_work(const std::vector<Cell>& cells, const std::string& suite_name, std::uint64_t processes) {
  double work = 0;
  std::size_t measurements = 0;
  for (const Cell& cell : cells) {
    work += cell.cost();
    if (!cell.obstacle) measurements += cell.sizes.size();
  }
  if (measurements > max_measurements) {
    throw InputError("{}: cells x sizes is {}, past the limit of {}; give fewer samples, or split the suite",
                     suite_name, measurements, max_measurements);
  }
  if (work > max_work * static_cast<double>(processes)) {
    throw InputError(
        "{}: samples x replicates x dimension add up to about {:.1e}, past the limit of {:.0e} for one "
        "process; lower them, or spread the run with --shard",
        suite_name, work, max_work);
  }
}

/// Drops the sizes that do not apply, and says why.
std::vector<Skipped> try_sizes(Cell& cell, const std::string& suite_name) {
  if (cell.obstacle.not_applicable) {
    cell.sizes.clear();
    return {{cell.id, *cell.obstacle.not_applicable}};
  }
  std::vector<Skipped> skipped;
  std::set<std::string> reasons;
  const std::string place = fmt::format("{}: {}", suite_name, cell.id);
  std::erase_if(cell.sizes, [&](std::uint64_t samples) {
    if (cell.obstacle) return false;
    const Obstacle obstacle = attempt_at(place, [&] { cell.prepare(samples); });
    cell.obstacle.failure = obstacle.failure;
    if (!obstacle.not_applicable) return false;
    reasons.insert(*obstacle.not_applicable);
    skipped.push_back({cell.id, fmt::format("at N = {}: {}", samples, *obstacle.not_applicable)});
    return true;
  });
  if (cell.sizes.empty() && reasons.size() == 1) return {{cell.id, *reasons.begin()}};
  return skipped;
}

}  // namespace

double Cell::replicate_cost(std::uint64_t samples) const {
  // A replicate's set-up is worth some samples, and a sample's own work some coordinates.
  return obstacle ? 0 : static_cast<double>(samples + 32) * (integrand->made->dimension() + 2);
}

double Cell::cost() const {
  if (obstacle) return 0;
  double total = 0;
  for (const std::uint64_t samples : sizes) total += replicate_cost(samples);
  return total * static_cast<double>(sampler->made->traits().deterministic ? 1 : entry->settings.replicates);
}

Matrix build_matrix(const Suite& suite, const Registries& registries, const std::vector<std::string>& filters,
                    const std::vector<std::string>& tags, std::uint64_t processes) {
  Matrix matrix{.cells = all_cells(suite, registries)};
  matrix.cells_in_suite =
      std::ranges::count_if(matrix.cells, [](const Cell& cell) { return !cell.obstacle.not_applicable; });
  matrix.cells = chosen_cells(std::move(matrix.cells), suite, filters, tags);
  check_work(matrix.cells, suite.name, processes);

  std::vector<std::vector<Skipped>> skipped(matrix.cells.size());
  for_each_in_parallel(skipped.size(), [&](std::size_t i, int /*worker*/) {
    skipped[i] = try_sizes(matrix.cells[i], suite.name);
  });
  for (std::vector<Skipped>& some : skipped) std::ranges::move(some, std::back_inserter(matrix.skipped));
  std::erase_if(matrix.cells, [](const Cell& cell) { return cell.sizes.empty(); });
  if (matrix.cells.empty()) {
    throw InputError("{}: every chosen cell is skipped, so choose others. The first is {}: {}", suite.name,
                     matrix.skipped.front().id, matrix.skipped.front().reason);
  }
  return matrix;
}

}  // namespace varbench
