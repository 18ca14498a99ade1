#include "varbench/suites/statistics/verdict.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/tails.hpp"

namespace varbench {
namespace {

constexpr std::uint64_t confirmation_factor = 16;
/// Bounds the memory of a confirmation.
constexpr std::uint64_t most_fresh_replicates = 1 << 18;
/// A suspicion costs only time, so it needs less evidence than a verdict.
constexpr double suspicion_level = 0.001;
/// Where replicates are held back, a suspicion costs nothing.
constexpr double held_back_suspicion_level = 0.05;
/// An event that is due this often stays away once in 20 runs.
constexpr double events_probably_seen = 3;
constexpr double doubtful_tail_index = 0.25;
constexpr std::uint64_t fewest_to_split = 4;
constexpr double far_wider_range = 16;
/// Allows for the noise in a missed mass, which is itself an estimate.
constexpr double missed_mass_margin = 1.25;

struct Judgement {
  Verdict verdict;
  Warning warning;
};

Judgement inconclusive_because(std::string code, std::string message) {
  return {Verdict::inconclusive, {std::move(code), std::move(message)}};
}

Judgement too_rare(const std::string& finding) {
  return inconclusive_because(
      "rare-event", finding +
                        ", so the measured error means little; use more samples, or a technique that aims "
                        "at where f is large");
}

Judgement variance_missed() {
  return too_rare("theory predicts far more variance than was seen, from a part of f that was missed");
}

bool is_off_by_more_than(double allowed, const Moments& errors, double level) {
  const double excess = std::abs(errors.mean) - allowed;
  return excess > 0 && excess > student_quantile(level, errors.count - 1) * errors.standard_error();
}

class CellJudge {
 public:
  CellJudge(const CellResult& cell, const CellFacts& facts, std::span<const Replicates> measured,
            const DrawEstimates& draw)
      : facts_(facts), measured_(measured), draw_(draw), allowed_(negligible_bias(cell) + facts.exact_error) {
    for (const Replicates& replicates : measured) note_range(replicates);
  }

  /// Empty if no bias is found.
  std::optional<Judgement> judge() {
    if (facts_.deterministic) return judge_fixed_points();
    if (measured_.back().size() == 1) {
      return inconclusive_because("few-replicates",
                                  "one replicate shows no variance or bias; use 64 or more");
    }
    if (auto doubt = doubt_at_largest_size()) return doubt;
    // A bias that one size only suggests may be plain at the next.
    std::optional<Judgement> doubt;
    for (std::size_t i = 0; i < measured_.size(); ++i) {
      auto finding = test_size(facts_.sizes[i], measured_[i]);
      if (finding && finding->verdict == Verdict::biased) return finding;
      if (!doubt) doubt = std::move(finding);
    }
    return doubt ? doubt : doubt_about_variance();
  }

  /// Absolute, at the largest size.
  double bias_ruled_out(const Interval& bias) const {
    const Replicates& largest = measured_.back();
    const double unseen =
        facts_.deterministic ? 0 : events_probably_seen * weight_of_event(largest, largest.size());
    return std::max({-bias.low, bias.high, unseen, allowed_});
  }

 private:
  Judgement judge_fixed_points() const {
    const bool exact = std::ranges::all_of(measured_, [&](const Replicates& one) { return is_exact(one); });
    if (!exact && is_rarely_hit(measured_.back())) return too_rare("no point of the set hit f");
    return {exact ? Verdict::no_bias_found : Verdict::biased,
            {"deterministic",
             "the points are fixed, so there is no variance and any error counts as bias; randomise them to "
             "tell the two apart"}};
  }

  bool is_exact(const Replicates& replicates) const {
    return replicates.moments.root_mean_square() <= allowed_;
  }

  /// Why the replicates cannot be trusted to show the mean, if so.
  std::optional<Judgement> doubt_about(const Replicates& replicates) const {
    if (is_exact(replicates)) return {};
    if (is_rarely_hit(replicates)) {
      return too_rare(fmt::format("only {} of {} replicates at N = {} hit f", replicates_hit(replicates),
                                  replicates.size(), replicates.samples));
    }
    const double index = tail_index(replicates).value_or(0);
    if (index <= heavy_tail_index) return {};
    return inconclusive_because(
        "heavy-tail",
        fmt::format("a few huge contributions dominate (tail index {:.2f}; above {} the variance is "
                    "infinite or not yet seen); use a technique whose pdf follows the peaks of f",
                    index, heavy_tail_index));
  }

  std::optional<Judgement> doubt_at_largest_size() {
    const Replicates& largest = measured_.back();
    const std::uint64_t wanted = replicates_for_tail(largest.samples);
    const bool too_few = largest.size() < wanted && !is_exact(largest) && !is_rarely_hit(largest) &&
                         tail_index(largest).value_or(0) > doubtful_tail_index;
    const std::uint64_t count = std::min(wanted, spare(facts_.sizes.back(), largest.size()));
    return too_few && count > largest.size() ? doubt_about(draw_fresh(largest, largest.size(), count))
                                             : doubt_about(largest);
  }

  /// No bias is found, but the variance, and with it the rank, may still be far too good.
  std::optional<Judgement> doubt_about_variance() const {
    const Replicates& largest = measured_.back();
    if (!largest.has_contributions()) return {};
    const double predicted = std::sqrt(facts_.sizes.back().predicted_variance.value_or(0));
    const double plausible =
        std::hypot(deviation_with_rare_events(largest, measured_), prediction_resolution(facts_, largest));
    if (largest.size() >= fewest_to_judge_variance && predicted > 2 * plausible) return variance_missed();

    const double range = largest.highest_contribution - largest.lowest_contribution;
    if (highest_ - lowest_ > std::max(far_wider_range * range, allowed_) &&
        is_off_by_more_than(allowed_, largest.moments, level_per_size(facts_))) {
      return too_rare(
          fmt::format("other replicates hit a part of f that those at N = {} missed", largest.samples));
    }
    return {};
  }

  std::optional<Judgement> test_size(const CellSize& size, const Replicates& replicates) {
    if (replicates.size() < 2) return {};
    if (spare(size, replicates.size()) < replicates.size()) return test_by_splitting(size, replicates);

    // A bias that theory does not expect may be a small bright spot that was missed, so the last look is as
    // deep as a confirmation at the largest size.
    const std::uint64_t usual =
        std::max(confirmation_factor * replicates.size(), replicates_for_tail(size.samples));
    const std::uint64_t deep =
        confirmation_factor * measured_.back().size() * measured_.back().samples / size.samples;
    const auto affordable = [&](std::uint64_t count, std::uint64_t first) {
      return std::min({count, std::max(most_fresh_replicates, replicates.size()), spare(size, first)});
    };
    const std::uint64_t count = affordable(usual, replicates.size());
    if (!shows_bias(replicates, suspicion_level, count)) return {};
    auto finding = confirm(size, draw_fresh(replicates, replicates.size(), count));

    const std::uint64_t used = replicates.size() + count;
    if (finding && !facts_.expected_bias && affordable(deep, used) > count) {
      return confirm(size, draw_fresh(replicates, used, affordable(deep, used)));
    }
    return finding;
  }

  /// With no replicates to spare, the first third raises the suspicion and the rest confirms it.
  std::optional<Judgement> test_by_splitting(const CellSize& size, const Replicates& all) const {
    if (all.size() >= fewest_to_split) {
      const auto cut = all.estimates.begin() + std::max<std::ptrdiff_t>(std::ssize(all.estimates) / 3, 2);
      const Replicates first(all.samples, {all.estimates.begin(), cut}, facts_.exact);
      const Replicates rest(all.samples, {cut, all.estimates.end()}, facts_.exact);
      if (shows_bias(first, held_back_suspicion_level, rest.size())) {
        if (auto finding = confirm(size, rest)) return finding;
      }
    }
    if (!shows_bias(all, level_per_size(facts_), all.size())) return {};
    return inconclusive_because(
        "unconfirmed-bias",
        fmt::format("the {} replicates at N = {} suggest a bias, but are too few to confirm it; "
                    "supply more",
                    all.size(), all.samples));
  }

  std::optional<Judgement> confirm(const CellSize& size, const Replicates& fresh) const {
    if (!shows_bias(fresh, level_per_size(facts_), fresh.size())) return {};
    if (auto doubt = doubt_about(fresh)) return doubt;
    const Moments& moments = fresh.moments;
    const double predicted = std::sqrt(size.predicted_variance.value_or(0));
    if (predicted > 2 * moments.deviation &&
        std::abs(moments.mean) <
            normal_quantile(level_per_size(facts_)) * predicted / std::sqrt(moments.count)) {
      return variance_missed();
    }
    if (is_explained_by_missed_mass(fresh)) {
      return too_rare("the integrand's techniques find a peak that these samples were too few to hit");
    }
    const char* remedy =
        facts_.expected_bias
            ? "theory expects that of this method"
            : "check the exact value, and that each pdf is normalised, matches its samples and "
              "covers f; for code in float, raise bias_tolerance; for a peak too narrow to be hit, add a "
              "technique that aims at it";
    return Judgement{
        Verdict::biased,
        {"bias", fmt::format("a relative bias of {:+.3g} at N = {} was confirmed on {} other replicates; {}",
                             moments.mean / facts_.error_scale, fresh.samples, fresh.size(), remedy)}};
  }

  /// Whether the error has the size of the peaks that were missed. A far smaller one has another cause.
  bool is_explained_by_missed_mass(const Replicates& fresh) const {
    if (facts_.expected_bias || !facts_.missed_mass || !fresh.has_contributions()) return false;
    SamplesSeen seen{.largest_contribution = std::max(highest_, -lowest_),
                     .missing_sign = fresh.moments.mean < 0 ? 1.0 : -1.0};
    for (const Estimate& estimate : fresh.estimates) seen.count += estimate.evaluations;
    const MissedMass missed = facts_.missed_mass(seen);
    return std::abs(fresh.moments.mean) > missed.surely / 2 &&
           !shows_bias(fresh, level_per_size(facts_), fresh.size(), missed_mass_margin * missed.possibly);
  }

  /// A t test, and a margin for events too rare to show among `confirming` replicates.
  bool shows_bias(const Replicates& replicates, double level, std::uint64_t confirming,
                  double explained = 0) const {
    const double unseen = events_surely_seen * weight_of_event(replicates, confirming);
    return is_off_by_more_than(explained + allowed_ + unseen, replicates.moments, level);
  }

  /// How far one extreme contribution would move the mean of `count` replicates like these.
  double weight_of_event(const Replicates& replicates, std::uint64_t count) const {
    if (replicates.has_contributions()) {
      // Where f has looked constant, it may still drop to 0 somewhere.
      const double total = static_cast<double>(replicates.samples) * static_cast<double>(count);
      return highest_ - lowest_ > allowed_ ? highest_ / total - lowest_ / total : facts_.error_scale / total;
    }
    // Of bare estimates, only a longer tail on the side of the exact value hints at such events.
    const Moments& moments = replicates.moments;
    const double lean = (moments.highest - moments.mean) - (moments.mean - moments.lowest);
    return std::max(moments.mean < 0 ? lean : -lean, 0.0) / static_cast<double>(count);
  }

  /// How many replicates exist from number `first` on.
  static std::uint64_t spare(const CellSize& size, std::uint64_t first) {
    return size.available.value_or(std::numeric_limits<std::uint64_t>::max()) - first;
  }

  Replicates draw_fresh(const Replicates& like, std::uint64_t first, std::uint64_t count) {
    Replicates fresh = Replicates::drawn(draw_, like.samples, first, count, facts_.exact);
    note_range(fresh);
    return fresh;
  }

  void note_range(const Replicates& replicates) {
    lowest_ = std::min(lowest_, replicates.lowest_contribution);
    highest_ = std::max(highest_, replicates.highest_contribution);
  }

  const CellFacts& facts_;
  std::span<const Replicates> measured_;
  const DrawEstimates& draw_;
  /// The error that is no bias.
  double allowed_;
  /// Of all contributions seen, at any size.
  double lowest_ = Estimate().lowest_contribution;
  double highest_ = Estimate().highest_contribution;
};

}  // namespace

void judge_cell(CellResult& cell, const CellFacts& facts, std::span<const Replicates> measured,
                const DrawEstimates& draw) {
  CellJudge judge(cell, facts, measured, draw);
  if (auto judgement = judge.judge()) {
    cell.verdict = judgement->verdict;
    cell.warnings.push_back(std::move(judgement->warning));
  }
  if (cell.verdict == Verdict::no_bias_found) {
    cell.bias_ruled_out = judge.bias_ruled_out(*cell.measurements.back().bias) / cell.error_scale;
  }
}

}  // namespace varbench
