#include "varbench/reports/gate/value_tests.hpp"

#include <cmath>

#include <fmt/format.h>

#include "varbench/core/text/rounded.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/scatter.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

/// Closed forms, as evaluated on other machines or by other releases, agree at least this well.
constexpr double reference_rounding = 1e-9;

/// One value's mean over `count` replicates. A single number is measured from the baseline's reference, so
/// that a small change keeps its digits.
Mean value_of(const CellTests& tests, const CellResult& cell, const Measurement& size, int value,
              double count) {
  if (size.image) {
    const TileLayer& layer = size.image->values[value / tests.tiles.tiles()];
    return mean_over(count, layer.mean[value % tests.tiles.tiles()],
                     layer.deviation[value % tests.tiles.tiles()]);
  }
  const double origin = tests.pair.before.reference.value_or(Reference()).value;
  return mean_over(count,
                   cell.reference ? cell.reference->value - origin + size.errors.mean : size.mean - origin,
                   size.errors.standard_deviation);
}

/// All that the two sides say of one value.
class ValueEvidence {
 public:
  ValueEvidence(const CellTests& tests, int value, double level) : level_(level), by_size_(tests.by_size(1)) {
    std::vector<SizeMean> changes;
    Evidence last;
    for (const SizePair& size : tests.pair.sizes) {
      const double count = common_replicates(size);
      const Mean before = value_of(tests, tests.pair.before, size.before, value, count);
      const Mean after = value_of(tests, tests.pair.after, size.after, value, count);
      last = evidence_of_means(before, after, count, tests.negligible(before.value), size.after.samples);
      if (count >= 2) by_size_.sizes.push_back(last);
      changes.push_back({static_cast<double>(size.after.samples) * count, last.change});
    }
    if (common_replicates(tests.pair.sizes.back()) >= enough_replicates) return;
    // The differences of two tables depend on each other as the rows of either do, so they scatter alike.
    const std::optional<Scatter> scatter = scatter_of(std::move(changes));
    if (!scatter) return;
    if (!by_size_.sizes.empty()) level_ /= 2;
    last.test.standard_error = last.change_error = scatter->last.standard_error;
    last.test.degrees = scatter->last.degrees;
    // A heavy tail makes both sides fall short alike.
    last.test.margin += scatter->allowance(level_, false);
    by_scatter_ = last;
  }

  bool has_scatter() const { return by_scatter_.has_value(); }

  std::vector<Evidence> significant() const {
    std::vector<Evidence> found = by_size_.significant(level_);
    if (by_scatter_ && by_scatter_->test.excludes_zero(level_)) found.push_back(*by_scatter_);
    return found;
  }

  /// The change that would show 95% of the time, if any would.
  std::optional<double> visible() const {
    if (by_scatter_) return visible_gap(by_scatter_->test, level_);
    return by_size_.sizes.empty() ? std::nullopt : std::optional(visible_gap(by_size_.pooled().test, level_));
  }

 private:
  double level_;
  EvidenceBySize by_size_;
  std::optional<Evidence> by_scatter_;
};

/// `0.8 to 0.07`, to the place of the change's uncertainty or its third digit.
std::string from_and_to(double before, double after, double uncertainty) {
  uncertainty = std::max(uncertainty, std::abs(after - before) / 100);
  return fmt::format("{} to {}", value_text(before, uncertainty), value_text(after, uncertainty));
}

/// Words the findings on a single number, for which a step towards the reference is a gain.
void report_number(CellTests& tests, const std::vector<Evidence>& findings) {
  const auto& old_reference = tests.pair.before.reference;
  const auto& new_reference = tests.pair.after.reference;
  const double origin = old_reference.value_or(Reference()).value;
  const double scale = tests.pair.before.error_scale;
  const auto values = [&](const Evidence& found) {
    return from_and_to(origin + found.test.expected, origin + found.test.found, found.change_error);
  };
  const auto relative = [&](double amount, const Evidence& found) {
    return signed_text(amount / scale, std::max(found.change_error, std::abs(found.change) / 100) / scale);
  };
  const auto change = [&](const Evidence& found) {
    const double margin = normal_95 * found.change_error;
    return fmt::format("{}, a relative change of {} (95%: {} to {})", where_seen(found),
                       relative(found.change, found), relative(found.change - margin, found),
                       relative(found.change + margin, found));
  };
  const double own_errors =
      old_reference && new_reference ? old_reference->error + new_reference->error : HUGE_VAL;
  if (std::abs(new_reference.value_or(Reference()).value - origin) >
      own_errors + std::max(tests.negligible(origin), reference_rounding * scale)) {
    tests.result.changes.push_back(
        {Aspect::value, true,
         fmt::format("the value changed: the reference went from {}{}",
                     from_and_to(origin, new_reference->value, own_errors),
                     findings.empty() ? "" : ", and the estimate from " + values(findings.front()))});
  } else if (old_reference) {
    // Only a clear step towards the reference is a gain; a bias that changes its sign is not.
    const double margin = tests.negligible(origin) + 2 * old_reference->error;
    tests.report(
        Aspect::bias, findings,
        [&](const Evidence& found) {
          const double before = found.test.expected;
          const double after = found.test.found;
          const bool keeps_sign =
              std::abs(after) < surely_within * found.change_error + margin || after / before > 0;
          return keeps_sign && std::abs(after) + margin < std::abs(before) ? -1 : 1;
        },
        [&](const Evidence& found) {
          return fmt::format("relative bias went from {} to {}{}; the estimate went from {}",
                             relative(found.test.expected, found), relative(found.test.found, found),
                             change(found), values(found));
        });
  } else if (!findings.empty()) {
    tests.result.changes.push_back(
        {Aspect::value, true,
         "the value changed from " + values(findings.front()) + change(findings.front())});
  }
}

}  // namespace

void test_values(CellTests& tests) {
  const ValueEvidence whole(
      tests, tests.tiles.whole(),
      level_of_one_tile(tests.tiles, Layers::values, tests.tiles.grids().front(), tests.level));
  if (tests.tiles.shape().is_number()) {
    report_number(tests, whole.significant());
  } else {
    const auto findings_at = [&](int value, double level) {
      return ValueEvidence(tests, value, level).significant();
    };
    tests.report_tiles(Aspect::value, true, "the value changed by ",
                       tests.tiles_with(Layers::values, tests.level, findings_at));
  }
  if (const auto visible = whole.visible())
    tests.result.visible_bias = *visible / tests.pair.before.error_scale;

  // The test holds for any replicates, but sees next to nothing where those of both sides are rare hits or
  // wild.
  const CellResult& after = tests.pair.after;
  const bool is_blind = tests.pair.before.verdict == Verdict::inconclusive &&
                        after.verdict == Verdict::inconclusive && !after.findings.suspected_bias &&
                        !after.findings.repeats;
  const auto has_enough = [](const SizePair& size) { return common_replicates(size) >= enough_replicates; };
  const auto was_hit = [](const SizePair& size) { return size.before.mean != 0 || size.after.mean != 0; };
  tests.result.value_judged = whole.has_scatter()
                                  ? std::ranges::any_of(tests.pair.sizes, was_hit)
                                  : !is_blind && std::ranges::any_of(tests.pair.sizes, has_enough);
}

}  // namespace varbench
