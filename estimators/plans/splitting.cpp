#include "varbench/estimators/plans/plan_estimator.hpp"
#include "varbench/estimators/plans/plans.hpp"

namespace varbench {
namespace {

// Each split has a point set of its own, which takes memory.
constexpr int most_given_splits = 1024;
constexpr int most_chosen_splits = 32;

std::shared_ptr<const Estimator> make_splitting(const Options& options, const Integrand& integrand,
                                                const Registries& registries) {
  const bool from_pilot = options["m"] == Value("auto");
  if (!from_pilot && options["m"].number() == nullptr)
    options.reject("m", R"(give a whole number, or "auto")");
  const auto splits = from_pilot ? most_chosen_splits : options.integer("m", 1, most_given_splits);
  const auto stage = options.integer("stage", 2, max_dimension);

  Plan plan = edited_plan(options, integrand, registries);
  if (plan.split_stage != 0) throw InputError("of: that estimator splits already; wrap another");
  if (stage > std::ssize(plan.stages)) throw NotApplicable("the integrand has no stage {} to split", stage);
  plan.split_stage = stage - 1;
  plan.splits = static_cast<Count>(splits);
  plan.pilot_chooses_splits = from_pilot;
  return plan_estimator(std::move(plan));
}

}  // namespace

EstimatorEntry splitting_entry() {
  return {.name = "splitting",
          .summary = "Reuses each sample of the early stages for m samples of the later ones.",
          .options = {{"m", R"(Later samples for each early one, or "auto" to choose it from a pilot.)", 4},
                      {"stage", "The first stage that is repeated, counting from 1.", 2},
                      edited_plan_option()},
          .make = make_splitting};
}

}  // namespace varbench
