#include "varbench/suites/references/reference_value.hpp"

#include <algorithm>

#include "varbench/suites/references/formula_integral.hpp"
#include "varbench/suites/references/peak_mixture.hpp"

namespace varbench {
namespace {

/// The survey over the pilot that tries the declared techniques, or that gives only the scale of f.
constexpr double survey_per_pilot = 64;

FoundReference judged(const Integral& found, const Integrand& integrand) {
  if (is_usable(found)) {
    if (std::abs(found.value) > found.error) return {Reference{found.value, found.error}};
    return {Reference{0, found.error + std::abs(found.value), found.absolute}};
  }
  const bool is_bounded = std::ranges::all_of(integrand.stages, &Domain::is_bounded, &Stage::domain);
  const char* reason = std::isinf(found.error)
                           ? "the search cannot bound a part of the integral, which may be infinite"
                       : found.absolute == 0 ? "f was 0 at every point tried"
                       : is_bounded          ? "a few points dominate all that were tried"
                                             : "a few points dominate the integral, which may be infinite";
  return {{},
          fmt::format("{}; give `exact`, {}or a technique that aims at where f is large", reason,
                      integrand.is_costly ? "more evaluations in `reference`, " : "")};
}

}  // namespace

bool needs_computing(const std::optional<Reference>& given) {
  return !given || (std::abs(given->value) <= given->error && !given->absolute_integral);
}

FoundReference find_reference(const Integrand& integrand, double evaluations,
                              std::span<const TechniqueFault> wrong_pdfs, double asked) try {
  if (!needs_computing(integrand.reference)) return {integrand.reference};
  if (std::isinf(evaluations)) evaluations = affordable_evaluations(integrand);
  if (evaluations < 2 * block_size)
    return {integrand.reference, "it is allowed too few evaluations; give `exact`, or more in `reference`"};
  const int pilot = block_size * static_cast<int>(std::clamp(evaluations / survey_per_pilot / block_size, 1.0,
                                                             survey_per_pilot));
  const Integrand mixed = with_peaks_reached(integrand, pilot);
  evaluations -= integrand.technique_names().empty() ? 0 : pilot;
  if (std::optional<Reference> zero = integrand.reference) {
    const double absolute =
        survey_by_sampling(mixed, std::max<double>(pilot, evaluations / survey_per_pilot)).absolute;
    if (std::isnormal(absolute)) zero->absolute_integral = absolute;
    return {zero};
  }
  const bool trusts_a_technique = CubeFunction(mixed).dimension() > CubeFunction(integrand).dimension();
  // A reference that rested on a wrong pdf would blame every sound estimator.
  if (trusts_a_technique && !wrong_pdfs.empty())
    return {{}, fmt::format("it would rest on {}, or give `exact`", wrong_pdfs.front().warning.message)};
  const Search* search = integrand.search ? integrand.search() : nullptr;
  return judged(search != nullptr ? formula_integral(*search, mixed, trusts_a_technique, evaluations, asked)
                                  : full_survey(mixed, evaluations),
                integrand);
} catch (const NonFinite& error) {
  return {integrand.reference, fmt::format("{}; make f finite there", error.what())};
}

}  // namespace varbench
