#pragma once

#include <memory>

#include "varbench/estimators/estimator.hpp"
#include "varbench/estimators/plan.hpp"

namespace varbench {

std::shared_ptr<const Estimator> plan_estimator(Plan plan);

/// One technique at each stage: the one of this name where the stage has it, or else its base technique.
Plan single_technique_plan(const Integrand& integrand, std::string_view technique = {});

/// The option `of`, for an estimator that edits another's plan.
Option edited_plan_option();
Plan edited_plan(const Options& options, const Integrand& integrand, const Registries& registries);

}  // namespace varbench
