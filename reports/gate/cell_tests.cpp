#include "varbench/reports/gate/cell_tests.hpp"

#include <cmath>

#include "varbench/core/error.hpp"
#include "varbench/reports/gate/spread_tests.hpp"
#include "varbench/reports/gate/value_tests.hpp"
#include "varbench/suites/statistics/intervals.hpp"
#include "varbench/suites/statistics/quantiles.hpp"
#include "varbench/suites/statistics/replicates.hpp"

namespace varbench {
namespace {

/// A smaller relative change in evaluations is ignored, as a baseline's rounding could cause it.
constexpr double evaluations_tolerance = 1e-3;

void test_evaluations(CellTests& tests) {
  EvidenceBySize evidence;
  for (const SizePair& size : tests.pair.sizes) {
    const double count = common_replicates(size);
    if (!size.before.evaluations || !size.after.evaluations || count < 2) continue;
    const auto work = [&, unit = std::max(*size.before.evaluations, 1.0)](const Measurement& side) {
      return mean_over(count, *side.evaluations / unit, side.evaluations_deviation / unit);
    };
    evidence.sizes.push_back(evidence_of_means(work(size.before), work(size.after), count,
                                               evaluations_tolerance, size.after.samples));
  }
  tests.report(
      Aspect::evaluations, evidence.significant(tests.level),
      [](const Evidence& found) { return sign_beyond(found.change, 0); },
      [](const Evidence& found) {
        return fmt::format("evaluations {}{}",
                           factor_text(plus_or_minus(1 + found.change, normal_95 * found.change_error)),
                           where_seen(found));
      });
}

ImageShape shape_of(const CellResult& cell, const Measurement& size) {
  if (size.image && !is_complete(*size.image))
    throw InputError("the image of the cell '{}' lacks some of its tiles; make the report again", cell.id);
  return size.image ? size.image->shape : ImageShape();
}

}  // namespace

double CellTests::negligible(double value) const {
  return negligible_difference(tiles.shape(), value,
                               std::max(pair.before.bias_tolerance, pair.after.bias_tolerance),
                               pair.before.error_scale);
}

EvidenceBySize CellTests::by_size(double power) const {
  // Where evaluations were counted, we drew each size ourselves. Other results may be snapshots.
  return {.dependence = pair.sizes.back().after.evaluations ? std::nullopt : std::optional(power / 2)};
}

std::vector<TileDifference> CellTests::tiles_with(
    Layers layers, double all_level,
    const std::function<std::vector<Evidence>(int, double)>& findings_at) const {
  return differing_tiles(tiles, layers, all_level,
                         [&](int value, double own_level) -> std::optional<Difference> {
                           std::vector<Evidence> findings = findings_at(value, own_level);
                           if (findings.empty()) return {};
                           Difference& first = findings.front().test;
                           first.standard_error = findings.front().change_error;
                           if (first.samples == 0) first.samples = pair.sizes.back().after.samples;
                           return first;
                         });
}

void CellTests::report_tiles(Aspect aspect, bool worse, const char* opening,
                             const std::vector<TileDifference>& found) {
  if (found.empty()) return;
  result.changes.push_back({aspect, worse, opening + describe_differences(tiles.shape(), found)});
  if (worse) std::ranges::copy(found, std::back_inserter(result.tiles));
}

CellComparison compare_errors(const CellPair& pair, double level, double tolerance) {
  if (pair.sizes.empty()) return {.id = pair.after.id};
  const ImageShape shape = shape_of(pair.after, pair.sizes.front().after);
  for (const SizePair& size : pair.sizes) {
    for (const ImageShape& other : {shape_of(pair.before, size.before), shape_of(pair.after, size.after)}) {
      if (other == shape) continue;
      return {pair.after.id,
              {{Aspect::value, true,
                fmt::format("the output went from {} to {}", shape_text(other), shape_text(shape))}}};
    }
  }
  CellTests tests{pair, level, tolerance, TilePyramid(shape), {.id = pair.after.id}};
  test_values(tests);
  test_variance(tests);
  // A single number keeps its largest errors, and a tile its noise. Either takes a third of the cell's level.
  shape.is_number() ? test_tail(tests) : test_noise(tests);
  test_evaluations(tests);
  // The variance of another integral is neither a gain nor a loss.
  if (tests.result.is_worse_in(Aspect::value))
    std::erase_if(tests.result.changes, [](const Change& change) { return !change.worse; });
  return std::move(tests.result);
}

bool is_complete(const ImageSummary& image) {
  const auto [width, height, channels] = image.shape;
  if (std::min({width, height, channels}) < 1 || std::cmp_greater(std::max(width, height), max_list_length) ||
      std::cmp_greater(channels, max_image_channels) || image.shape.is_number()) {
    return false;
  }
  const TilePyramid pyramid(image.shape);
  const auto is_full = [&](const TileLayer& layer) {
    return std::ssize(layer.mean) == pyramid.tiles() && std::ssize(layer.deviation) == pyramid.tiles();
  };
  return std::ssize(image.values) == pyramid.layers() && std::ranges::all_of(image.values, is_full) &&
         is_full(image.noise);
}

double common_replicates(const SizePair& size) {
  const auto count = [](const Measurement& side) {
    return is_deterministic(side) ? HUGE_VAL : static_cast<double>(side.replicates);
  };
  return std::min(count(size.before), count(size.after));
}

std::string where_seen(const Evidence& evidence) {
  return evidence.test.samples == 0 ? "" : fmt::format(" at N = {}", evidence.test.samples);
}

std::string factor_text(const Interval& factor) {
  const auto text = [large = factor.value >= 3 || factor.value < 0.1](double value) {
    return large ? fmt::format("×{:.3g}", value) : fmt::format("{:+.1f}%", 100 * (value - 1));
  };
  return fmt::format("{} (95%: {} to {})", text(factor.value), text(factor.low), text(factor.high));
}

}  // namespace varbench
