#include <fmt/format.h>

#include "varbench/core/text/rounded.hpp"
#include "varbench/reports/gate/cell_tests.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// Closed forms, as evaluated on other machines or by other releases, agree at least this well.
constexpr double reference_rounding = 1e-9;

/// A single number is measured from the baseline's reference, so that a small change keeps its digits.
double origin_of(const CellPair& pair) { return pair.before.reference.value_or(Reference()).value; }

EvidenceBySize evidence_of_value(const CellTests& tests, int value) {
  const auto mean = [&](const CellResult& cell, const Measurement& size, double count) {
    if (size.image)
      return mean_over(count, size.image->values[value / tests.tiles.tiles()], value % tests.tiles.tiles());
    const double origin = origin_of(tests.pair);
    return mean_over(count,
                     cell.reference ? cell.reference->value - origin + size.errors.mean : size.mean - origin,
                     size.errors.standard_deviation);
  };
  EvidenceBySize evidence{.dependence = tests.dependence(1)};
  std::vector<SizeMean> changes;
  Difference change;
  for (auto batches = tests.batches.begin(); const auto& [before, after, count] : tests.pair.sizes) {
    const Mean old = mean(tests.pair.before, before, count);
    change = {old, mean(tests.pair.after, after, count), negligible_change(tests, old.value), after.samples};
    if (count >= 2) evidence.sizes.push_back(evidence_of(change, count));
    if (const BatchPair& runs = *batches++) {
      if (const auto paired = runs.paired(change, value)) evidence.paired.push_back(*paired);
    }
    changes.push_back({static_cast<double>(after.samples) * count, change.gap()});
  }
  if (tests.pair.sizes.back().count >= enough_replicates) return evidence;
  // Recursive residuals estimate the noise of the differences. A heavy tail makes both sides fall short
  // alike, so the smaller allowance serves.
  if (const std::optional<Scatter> scatter = scatter_of(std::move(changes))) {
    evidence.scattered = {{change.expected},
                          {change.found, scatter->last.standard_error, scatter->last.degrees},
                          change.margin + scatter->allowance(tests.level, false),
                          change.samples};
  }
  return evidence;
}

/// `0.8 to 0.07`, to the place of the change's uncertainty or its third digit.
std::string from_and_to(double before, double after, double uncertainty) {
  uncertainty = std::max(uncertainty, std::abs(after - before) / 100);
  return fmt::format("{} to {}", value_text(before, uncertainty), value_text(after, uncertainty));
}

std::string describe_number(const CellPair& pair, const TileDifference& tile, bool is_bias) {
  const double scale = pair.before.error_scale;
  const double change = tile.found - tile.expected;
  const auto relative = [&](double amount) {
    return signed_text(amount / scale, std::max(tile.margin, std::abs(change) / 100) / scale);
  };
  std::string text = fmt::format(
      "the value changed from {}{}, a relative change of {} (95%: {} to {})",
      from_and_to(origin_of(pair) + tile.expected, origin_of(pair) + tile.found, tile.margin),
      where_seen(tile), relative(change), relative(change - tile.margin), relative(change + tile.margin));
  if (!is_bias) return text;
  // A paired test estimates the change far more precisely than either side's bias, so give that error too.
  const std::string doubt = tile.unpaired_error ? fmt::format(", both give or take {:.2g}",
                                                              normal_95 * *tile.unpaired_error / scale)
                                                : "";
  return fmt::format("relative bias went from {} to {}{}; {}", relative(tile.expected), relative(tile.found),
                     doubt, text);
}

/// Fireflies on one side leave its tiles that had none darker, even if the mean is the same. Empty unless
/// they could explain the typical tile that was found.
std::string describe_fireflies(const CellTests& tests, std::vector<TileDifference> found) {
  const auto gap = [](const TileDifference& tile) { return tile.found - tile.expected; };
  std::ranges::sort(found, {}, gap);
  const TileDifference& typical = found[found.size() / 2];
  const bool are_new = gap(typical) < 0;
  for (const BatchPair& runs : tests.batches) {
    if (!runs) continue;
    const auto mass = [&](const BatchOffsets& side) {
      return tests.tiles.strewn_mean(
          [&](int value) { return moments_of(side.of_value(value)).mass_of_spikes(); });
    };
    const double fireflies = mass(are_new ? runs.after : runs.before);
    if (fireflies <= surely_within * mass(are_new ? runs.before : runs.after) ||
        std::abs(gap(typical)) > surely_within * fireflies)
      continue;
    return fmt::format(
        "the noise {}: {} fireflies, which hold about {:.2g}% of the picture's mean. Tiles without one "
        "differ by about {:+.2g}%, "
        "which need not be a bias; more samples would tell",
        are_new ? "rose" : "changed", are_new ? "there are new" : "the baseline had",
        100 * fireflies / tests.pair.before.error_scale, 100 * gap(typical) / std::abs(typical.expected));
  }
  return "";
}

std::optional<double> visible_change(const CellTests& tests,
                                     std::optional<double> (EvidenceBySize::*visible)(double) const) {
  return tests.visible(tests.tiles.layers(), tests.level, [&](int tile, double level) {
    const auto& image = tests.pair.sizes.back().before.image;
    const double scale =
        tile == 0 ? tests.pair.before.error_scale : std::abs(image->values.back().mean[tile]);
    const auto gap = (evidence_of_value(tests, tests.tiles.whole() + tile).*visible)(level);
    return gap && scale > 0 ? std::optional(*gap / scale) : std::nullopt;
  });
}

}  // namespace

double negligible_change(const CellTests& tests, double value) {
  // Today's tolerance counts only once it has been accepted into the baseline.
  const CellResult& before = tests.pair.before;
  return negligible_difference(tests.tiles.shape(), value, before.bias_tolerance, before.error_scale);
}

void test_values(CellTests& tests) {
  const auto& [before, after, sizes, lost_sizes] = tests.pair;
  const ImageShape& shape = tests.tiles.shape();
  // Only a single number has a reference that a step can be towards.
  const bool is_bias = shape.is_number() && before.reference;
  const double negligible = negligible_change(tests, 0);
  const double errors =
      is_bias && after.reference ? before.reference->error + after.reference->error : HUGE_VAL;
  if (const double reference = after.reference.value_or(Reference()).value;
      std::abs(reference - origin_of(tests.pair)) >
      errors + std::max(negligible, reference_rounding * before.error_scale)) {
    tests.result.fail(Aspect::value, "the value changed: the reference went from " +
                                         from_and_to(origin_of(tests.pair), reference, errors));
    return;
  }
  // Only a clear step towards the reference is a gain; a bias that changes its sign is not, and nor is
  // any step from a mean that may have been right.
  const auto direction = [&](const Difference& test) {
    if (!is_bias) return 1;
    const double margin = negligible + 2 * tests.pair.before.reference->error;
    if (std::abs(test.expected) < surely_within * test.unpaired_error.value_or(0)) return 1;
    const bool keeps_sign =
        std::abs(test.found) < surely_within * test.unpaired_error.value_or(test.standard_error) + margin ||
        test.found / test.expected > 0;
    return keeps_sign && std::abs(test.found) + margin < std::abs(test.expected) ? -1 : 1;
  };
  const auto describe = [&](const std::vector<TileDifference>& found) {
    if (shape.is_number()) return describe_number(tests.pair, found.front(), is_bias);
    const std::string fireflies = describe_fireflies(tests, found);
    return fireflies.empty() ? "the value changed by " + describe_differences(shape, found) : fireflies;
  };
  const auto evidence = std::bind_front(evidence_of_value, std::cref(tests));
  tests.test({is_bias ? Aspect::bias : Aspect::value, evidence, direction, describe}, tests.level);
  tests.result.visible_bias = visible_change(tests, &EvidenceBySize::visible);
  tests.result.visible_in_pairs = visible_change(tests, &EvidenceBySize::visible_in_pairs);

  // The test keeps its level for any replicates, but has next to no power where both sides have rare hits or
  // a heavy tail.
  const bool is_blind = before.verdict == Verdict::inconclusive && after.verdict == Verdict::inconclusive &&
                        !after.findings.suspected_bias && !after.findings.repeats;
  const auto has_enough = [](const SizePair& size) { return size.count >= enough_replicates; };
  const auto was_hit = [](const SizePair& size) { return size.before.mean != 0 || size.after.mean != 0; };
  tests.result.value_judged = evidence(0).scattered ? std::ranges::any_of(sizes, was_hit)
                                                    : !is_blind && (std::ranges::any_of(sizes, has_enough) ||
                                                                    tests.result.visible_in_pairs);
}

}  // namespace varbench
