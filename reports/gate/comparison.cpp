#include "varbench/reports/gate/comparison.hpp"

#include <array>
#include <unordered_map>

#include <fmt/ranges.h>

#include "varbench/core/error.hpp"
#include "varbench/reports/gate/cell_tests.hpp"
#include "varbench/reports/gate/time_gate.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/replicates.hpp"

namespace varbench {
namespace {

/// Bias, variance and tails share the level. Evaluations are seldom random, and their test needs a size too.
constexpr double tests_per_cell = 3;

/// A cell's first warning is the one that explains its verdict.
std::string reason_for_verdict(const CellResult& cell) {
  return cell.warnings.empty() ? "no reason was given" : cell.warnings.front().message;
}

/// Whether today's run is too weak to judge a cell that the baseline could, for a reason other than luck.
bool has_lost_evidence(const CellPair& pair, const CellComparison& today, double level, double tolerance) {
  const auto has_fewer = [](const SizePair& size) {
    return size.after.replicates < size.before.replicates && !is_deterministic(size.after);
  };
  // A result that is mostly one value may be all that value by chance. Any other has become exact, or has
  // begun to ignore its seed.
  const bool lost_seed = pair.after.findings.repeats && pair.after.verdict != Verdict::no_bias_found &&
                         !pair.before.findings.repeats && !pair.before.findings.ties;
  if (!lost_seed && (today.unjudged.empty() || std::ranges::none_of(pair.sizes, has_fewer))) return false;
  const CellComparison with_itself = compare_errors({pair.before, pair.before}, level, tolerance);
  return with_itself.unjudged.empty() || (with_itself.value_judged && (lost_seed || !today.value_judged));
}

/// Less evidence than the baseline had could hide any regression.
void add_lost_evidence(CellComparison& result, const CellPair& pair, double level, double tolerance) {
  std::vector<std::uint64_t> lost;
  for (const Measurement& old : pair.before.measurements) {
    if (std::ranges::count(pair.after.measurements, old.samples, &Measurement::samples) == 0)
      lost.push_back(old.samples);
  }
  if (!lost.empty())
    result.changes.push_back(
        {Aspect::evidence, true, fmt::format("has gone missing at N = {}", fmt::join(lost, ", "))});
  if (!has_lost_evidence(pair, result, level, tolerance)) return;
  result.changes.push_back(
      {Aspect::evidence, true,
       "could be judged in the baseline, and " +
           (pair.after.findings.repeats
                ? "its runs now repeat each other; give each its own seed, as {seed} does in a command"
                : "is now " + result.unjudged)});
}

void add_strict_failure(CellComparison& result, const CellResult& after) {
  if (result.regressed()) return;
  if (after.verdict == Verdict::inconclusive) {
    result.changes.push_back({Aspect::evidence, true, "is inconclusive: " + reason_for_verdict(after)});
  } else if (!result.unjudged.empty()) {
    result.changes.push_back({Aspect::evidence, true, result.unjudged});
  }
}

CellComparison compare_match(const CellMatch& match, double level, double tolerance) {
  const auto& [id, before, after, chosen] = match;
  CellComparison result{.id = std::string(id)};
  const bool failed_before = before != nullptr && before->verdict == Verdict::failed;
  if (after->verdict == Verdict::failed) {
    if (failed_before) {
      result.unjudged = "it fails, as it did in the baseline";
    } else {
      result.changes.push_back({Aspect::failure, true, "now fails: " + reason_for_verdict(*after)});
    }
    return result;
  }
  if (before == nullptr) {
    result.changes.push_back({Aspect::added, false, "new cell"});
  } else if (failed_before) {
    result.changes.push_back({Aspect::failure, false, "no longer fails"});
  } else if (!match.is_comparable()) {
    result.changes.push_back({Aspect::missing, true, "has gone missing at every N of the baseline"});
  } else {
    result = compare_errors({*before, *after}, level, tolerance);
    add_lost_evidence(result, {*before, *after}, level, tolerance);
  }
  // The cell's own test has 16 times the replicates, so it can see a bias that the comparison cannot.
  const bool was_biased = before != nullptr && before->verdict == Verdict::biased;
  if (!was_biased && after->verdict == Verdict::biased && !after->expected_bias && !result.regressed()) {
    result.changes.push_back({Aspect::bias, true, "new bias: " + reason_for_verdict(*after)});
  }
  if (const Warning* fault = after->find_warning(wrong_pdf_code)) {
    result.changes.push_back({Aspect::wrong_pdf, true, fmt::format("{}: {}", fault->code, fault->message)});
  }
  return result;
}

}  // namespace

std::string_view aspect_name(Aspect aspect) {
  constexpr std::array<std::string_view, 11> names = {
      "value",       "bias", "wrong-pdf", "less-evidence", "variance", "heavy-tail",
      "evaluations", "time", "failure",   "missing",       "new"};
  return names[static_cast<std::size_t>(aspect)];
}

Comparison compare(const Report& baseline, const Report& current, const GateOptions& options) {
  std::vector<CellMatch> matches = match_cells(baseline, current, options.filters);
  std::erase_if(matches, [](const CellMatch& match) { return !match.chosen; });
  if (std::ranges::none_of(matches, &CellMatch::is_comparable)) {
    throw InputError(
        "the baseline and the current results have no cell in common at any N; compare runs of one suite, or "
        "rewrite the baseline with --update");
  }
  if (options.time) {
    require_comparable_times(baseline.context, current.context);
    if (!current.context.calibration_seconds) {
      throw InputError("the current report has no times; leave out --time, or run it without --no-timing");
    }
  }
  std::unordered_map<std::string_view, std::string_view> skipped;
  for (const auto& [id, reason] : current.skipped) skipped.emplace(id, reason);

  const double level = false_alarm_level / (tests_per_cell * static_cast<double>(baseline.cells.size()));
  Comparison comparison;
  comparison.cells.reserve(matches.size());
  for (const CellMatch& match : matches) {
    if (match.after != nullptr) {
      comparison.cells.push_back(compare_match(match, level, options.tolerance));
      if (options.strict) add_strict_failure(comparison.cells.back(), *match.after);
      if (!options.time || !match.is_comparable()) continue;
      const auto change = compare_times({*match.before, *match.after}, baseline.context, current.context,
                                        options.time_tolerance);
      if (change) comparison.cells.back().changes.push_back(*change);
      continue;
    }
    const auto skip = skipped.find(match.id);
    const std::string message = skip == skipped.end()
                                    ? "has gone missing"
                                    : fmt::format("has gone missing, skipped because {}", skip->second);
    comparison.cells.push_back({.id = std::string(match.id), .changes = {{Aspect::missing, true, message}}});
  }
  return comparison;
}

void revise_slower_cells(Comparison& comparison, const Report& baseline, const Report& again,
                         double tolerance) {
  std::unordered_map<std::string_view, CellMatch> matches;
  for (const CellMatch& match : match_cells(baseline, again, {})) matches[match.id] = match;
  for (CellComparison& cell : comparison.cells) {
    if (!cell.is_worse_in(Aspect::time)) continue;
    const CellMatch& match = matches.at(cell.id);
    if (match.after == nullptr) continue;
    std::erase_if(cell.changes, [](const Change& change) { return change.aspect == Aspect::time; });
    const auto change =
        compare_times({*match.before, *match.after}, baseline.context, again.context, tolerance);
    if (change && change->worse) cell.changes.push_back(*change);
  }
}

}  // namespace varbench
