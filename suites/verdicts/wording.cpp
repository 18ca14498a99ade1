#include "varbench/suites/verdicts/wording.hpp"

#include <fmt/format.h>

#include "varbench/core/text/counted.hpp"
#include "varbench/core/text/rounded.hpp"
#include "varbench/suites/images/tile_differences.hpp"
#include "varbench/suites/statistics/bias_curve.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

Warning rare_event(const std::string& what) {
  return {"rare-event", what +
                            ", so the measured error means little; use more samples, or a technique that "
                            "aims at where f is large"};
}

std::string difference_text(const BiasFinding& finding, const CellEvidence& evidence,
                            const CellResult& cell) {
  const ImageShape& shape = evidence.facts.tiles.shape();
  if (evidence.first || !shape.is_number()) {
    return fmt::format(
        "it differs from {} by {}",
        evidence.first ? fmt::format("'{}'", evidence.first->facts.estimator) : "the reference",
        describe_differences(shape, finding.tiles));
  }
  const TileDifference& only = finding.tiles.front();
  const double margin = only.margin / cell.error_scale;
  return fmt::format("it has a relative bias of {}, give or take {:.2g}, at N = {}",
                     signed_text((only.found - only.expected) / cell.error_scale, margin), margin,
                     only.samples);
}

std::string remedy_for_bias(const CellEvidence& evidence, const CellResult& cell) {
  if (cell.expected_bias) return "that is expected of this method";
  const auto falls_from = [&](const Measurement& size) { return bias_falls(size, cell.measurements.back()); };
  if (std::ranges::any_of(cell.measurements, falls_from)) {
    return "the bias falls as N grows, as in multilevel methods and photon mapping. If that is by design, "
           "say so "
           "with `expected_bias`";
  }
  const std::string opening = evidence.facts.expected_bias
                                  ? "theory expects only a bias that falls as N grows, and this one stays; "
                                  : "";
  if (evidence.first) return opening + "check that both compute the same thing";
  if (!evidence.largest().has_contributions())
    return opening + "check the exact value and the code; for code in float, raise bias_tolerance";
  return opening +
         "check the exact value, and that each pdf is normalised, matches its samples and covers f; for code "
         "in "
         "float, raise bias_tolerance; for a peak too narrow to be hit, add a technique that aims at it";
}

}  // namespace

Warning word_doubt(const Doubt& doubt, const CellFacts& facts) {
  const Replicates& runs = *doubt.replicates;
  const char* seed_remedy =
      "give each run its own seed, as {seed} does in a command, and seed the random numbers with it";
  switch (doubt.kind) {
    using enum Doubt::Kind;
    case dependent_runs:
      return {facts.repetition_code,
              fmt::format("the {} runs at N = {} repeat their results for long stretches, as when "
                          "the clock is the seed; {}",
                          runs.size(), runs.samples, seed_remedy)};
    case constant:
      return {facts.repetition_code,
              fmt::format("the {} runs at N = {} all gave one result; unless the method is exact, {}",
                          runs.size(), runs.samples, seed_remedy)};
    case few_replicates:
      return {"few-replicates", fmt::format("{} cannot show the noise or a bias; use 32 or more",
                                            counted(runs.size(), "replicate"))};
    case rarely_hit:
      return rare_event(fmt::format("only {} of {} replicates at N = {} hit f", replicates_hit(runs),
                                    runs.size(), runs.samples));
    case heavy_tail:
      return {"heavy-tail",
              fmt::format("a few huge contributions dominate (tail index {:.2f}; above {} the variance is "
                          "infinite or not yet seen); use a technique whose pdf follows the peaks of f",
                          tail_of(runs, 0).index, heavy_tail_index)};
    case variance_missed:
      break;
  }
  return rare_event(fmt::format(
      "theory or further replicates show far more variance than those at N = {}, which missed a part of f",
      runs.samples));
}

Warning word_bias(const BiasFinding& finding, const CellEvidence& evidence, const CellResult& cell) {
  const SizeEvidence& size = *finding.size;
  const std::string difference =
      fmt::format("{}, in {}", difference_text(finding, evidence, cell),
                  counted(size.deciding().size(), size.confirmation ? "fresh replicate" : "replicate"));
  if (finding.outcome == BiasOutcome::biased)
    return {"bias", fmt::format("{}; {}", difference, remedy_for_bias(evidence, cell))};
  if (size.deciding().has_contributions() || size.missed.possibly > 0)
    return rare_event(
        fmt::format("{}. A part of f that those were too few to hit could explain that", difference));
  return {"unconfirmed-bias",
          fmt::format("{}. Those are too few to tell a bias from noise, or from rare events that "
                      "were not drawn; use more replicates or samples",
                      difference)};
}

}  // namespace varbench
