#include "varbench/estimators/methods/controlled.hpp"
#include "varbench/estimators/methods/methods.hpp"
#include "varbench/estimators/methods/parts.hpp"

namespace varbench {

EstimatorEntry mis_optimal_entry() {
  return {.name = "mis-optimal",
          .summary = "MIS with the weights of least variance, which may be negative, fitted to a pilot.",
          .options = with_coefficient_options(mixture_options()),
          .make = [](const Options& options, const Integrand& integrand, const Registries&) {
            const CoefficientSource source = choose_coefficient_source(options);
            ControlledModel model{&integrand, choose_mixtures(options, integrand).front()};
            single_stage(integrand);
            if (model.technique_count() < 2) throw NotApplicable("it needs at least two techniques");
            return controlled_estimator(std::move(model), source);
          }};
}

}  // namespace varbench
