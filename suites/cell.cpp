#include "varbench/suites/cell.hpp"

#include <numeric>

#include "varbench/estimators/shared/unknown_part.hpp"

namespace varbench {
namespace {

/// What one unit of Stage::cost is worth in coordinates. A formula counts additions, and other integrands
/// count light stages.
constexpr double formula_cost_unit = 0.25;
constexpr double declared_cost_unit = 4;

double replicates_of(const Cell& cell) {
  const bool is_fixed = cell.program() == nullptr && cell.sampler->made->traits().deterministic;
  return static_cast<double>(is_fixed ? 1 : cell.entry->settings.replicates);
}

}  // namespace

Obstacle attempt_at(std::string_view place, const std::function<void()>& action) {
  try {
    at_place(place, action);
    return {};
  } catch (const InputError&) {
    throw;
  } catch (const UnknownPart& reason) {
    return {.not_applicable = reason.what(), .missing_part = reason.part};
  } catch (const NotApplicable& reason) {
    return {.not_applicable = reason.what()};
  } catch (...) {
    return {.failure = std::current_exception()};
  }
}

double cost_of_run(const SuiteIntegrand& entry, std::uint64_t samples) {
  return 0x1p22 * (1 + 8 * static_cast<double>(samples) / static_cast<double>(entry.settings.samples.back()));
}

std::string Cell::id_of_all_channels() const {
  if (!integrand->made) return id;
  return integrand->made->id_of_all_channels() + id.substr(integrand->choice.id.size());
}

double Cell::replicate_cost(std::uint64_t samples) const {
  if (obstacle) return 0;
  if (program() != nullptr) return cost_of_run(*entry, samples);
  const double unit = entry->is_formula() ? formula_cost_unit : declared_cost_unit;
  double sample_cost = integrand->made->dimension() + 1;
  for (const Stage& stage : integrand->made->stages) sample_cost += unit * stage.cost;
  // Setting up a replicate costs about as much as 32 samples.
  return static_cast<double>(samples + 32) * sample_cost;
}

double Cell::cost() const {
  if (obstacle) return 0;
  double total = 0;
  for (const std::uint64_t samples : sizes) total += replicate_cost(samples);
  return total * replicates_of(*this);
}

double Cell::evaluations() const {
  return obstacle ? 0 : std::accumulate(sizes.begin(), sizes.end(), 0.0) * replicates_of(*this);
}

}  // namespace varbench
