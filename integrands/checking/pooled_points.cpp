#include "varbench/integrands/checking/pooled_points.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace varbench {
namespace {

constexpr int pair_table_side = 11;

/// Sparser bins are far from normal. Giving them this variance keeps their tails below the chi-square's.
constexpr double least_bin_variance = 25;

/// Chernoff's upper bound on the chance that a chi-square variable exceeds `statistic`.
double chi_square_tail_bound(double statistic, double freedom) {
  const double ratio = statistic / freedom;
  return ratio <= 1 ? 1 : std::exp(freedom / 2 * (std::log(ratio) + 1 - ratio));
}

/// The gap between a bin's found and expected weights, less what a pdf off by the tolerance would cause.
double unexplained_gap(const auto& bin, double tolerance) {
  return std::max(std::abs(bin.found - bin.expected) - tolerance * bin.variance, 0.0);
}

double technique_chance(double odds) { return 1 / (1 + odds); }

}  // namespace

PooledPoints::PooledPoints(const Chart& chart, std::span<const QuantileAxis> axes, std::array<int, 3> draws)
    : chart_(chart), axes_(axes) {
  const int dimension = chart.dimension();
  for (int axis = 0; axis < dimension; ++axis) {
    tables_.push_back({{axis}, QuantileAxis::max_cells, std::vector<Bin>(QuantileAxis::max_cells)});
    if (axis + 1 < dimension || dimension > 2) {
      tables_.push_back({{axis, (axis + 1) % dimension},
                         pair_table_side,
                         std::vector<Bin>(pair_table_side * pair_table_side)});
    }
  }
  for (std::size_t origin = 0; origin < draws.size(); ++origin) {
    sources_[origin].draws = draws[origin];
    sources_[origin].odds.reserve(draws[origin]);
  }
}

void PooledPoints::add(PointOrigin origin, double odds, std::span<const int> cells) {
  const double chance = technique_chance(odds);
  const bool is_sample = origin == PointOrigin::technique;
  const double weight = is_sample ? 1 - chance : chance;
  const auto add_to = [&](Bin& bin) {
    (is_sample ? bin.found : bin.expected) += weight;
    (is_sample ? bin.found_squares : bin.expected_squares) += weight * weight;
    bin.variance += chance * (1 - chance);
  };
  add_to(total_);
  for (Table& table : tables_) {
    int bin = 0;
    for (const int axis : table.axes)
      bin = bin * table.side + cells[axis] * table.side / QuantileAxis::max_cells;
    add_to(table.bins[bin]);
  }
  Source& source = sources_[static_cast<int>(origin)];
  source.weight += weight;
  source.squared_weight += weight * weight;
  source.odds.push_back(odds);
}

std::string PooledPoints::place(const Table& table, int bin) const {
  const int run = QuantileAxis::max_cells / table.side;
  std::string text;
  for (const int axis : table.axes) {
    const int first = run * (axis == table.axes.back() ? bin % table.side : bin / table.side);
    const Bounds extent = axes_[axis].extent(first, std::min(first + run, axes_[axis].cells()));
    text += fmt::format("{}{:.6g} <= {} < {:.6g}", text.empty() ? "" : " and ", extent.low,
                        chart_.axis_name(axis), extent.high);
  }
  return text;
}

void PooledPoints::test_bins(double tolerance, TechniqueEvidence& evidence) const {
  for (const Table& table : tables_) {
    double statistic = 0;
    double freedom = 0;
    for (int index = 0; const Bin& bin : table.bins) {
      const double variance = std::max(bin.variance, least_bin_variance);
      const double distance = unexplained_gap(bin, tolerance) / std::sqrt(variance);
      const double beyond_rounding =
          std::max(distance - evidence.share_rounded * total_.found / std::sqrt(variance), 0.0);
      statistic += beyond_rounding * beyond_rounding;
      freedom += bin.variance / variance;
      if (distance > evidence.worst_bin.standard_errors) {
        evidence.worst_bin = {place(table, index), bin.found / bin.expected, distance};
      }
      ++index;
    }
    const double p_value = chi_square_tail_bound(statistic, std::max(freedom, 1.0));
    evidence.p_value = std::min(evidence.p_value, p_value * static_cast<double>(tables_.size()));
    evidence.shape_p_value = std::min(evidence.shape_p_value,
                                      shape_p_value(table, tolerance) * static_cast<double>(tables_.size()));
  }
}

// If the pdf is c times the true one, every bin expects c times the weight that it finds.
double PooledPoints::shape_p_value(const Table& table, double tolerance) const {
  if (total_.found == 0 || total_.expected == 0) return 1;
  const double scale = total_.found / total_.expected;
  // A bin's variance is at least that of a few points of the larger weight.
  const double unit =
      std::max(total_.found_squares / total_.found, scale * total_.expected_squares / total_.expected);
  double statistic = 0;
  double freedom = 0;
  for (const Bin& bin : table.bins) {
    const double own = bin.found_squares + scale * scale * bin.expected_squares;
    const double variance = std::max(own, least_bin_variance * unit * unit);
    const double gap = std::max(std::abs(bin.found - scale * bin.expected) - tolerance * bin.found, 0.0);
    statistic += gap * gap / variance;
    freedom += own / variance;
  }
  return chi_square_tail_bound(statistic, std::max(freedom, 1.0));
}

void PooledPoints::integrate_directly(TechniqueEvidence& evidence) const {
  const double draws = sources_[0].draws;
  double squares = 0;
  for (const Source& source : std::span(sources_).subspan(1)) {
    for (const double odds : source.odds) {
      evidence.direct_integral += 1 / (odds * draws);
      squares += 1 / (odds * draws) / (odds * draws);
    }
  }
  evidence.direct_error =
      std::sqrt(std::max(squares - evidence.direct_integral * evidence.direct_integral / draws, 0.0));
}

// Each origin has a fixed number of draws, so where the proposal follows the pdf the totals hardly vary, and
// this test sees a far smaller error of scale than the bins do.
void PooledPoints::test_integral(double tolerance, TechniqueEvidence& evidence) const {
  double variance = 0;
  for (const Source& source : sources_) {
    variance += std::max(source.squared_weight - source.weight * source.weight / source.draws, 0.0);
  }
  // Bernstein's bound. Its term in the gap also allows for weights too rare to have entered the variance.
  const double gap = unexplained_gap(total_, tolerance);
  evidence.integral_p_value = gap > 0 ? std::min(2 * std::exp(-gap * gap / (2 * (variance + gap))), 1.0) : 1;
  evidence.success_rate = static_cast<double>(sources_[0].odds.size()) / sources_[0].draws;
  evidence.pdf_integral = integral();
  integrate_directly(evidence);
  evidence.integral_error = total_.variance > 0
                                ? evidence.success_rate * std::sqrt(variance + 1) / total_.variance
                                : std::numeric_limits<double>::infinity();
}

// Bridge sampling: finds the factor by which the pdf must be divided to balance the two total weights.
double PooledPoints::integral() const {
  const auto sum = [](const Source& source, auto term) {
    double total = 0;
    for (const double odds : source.odds) total += term(odds);
    return total;
  };
  const auto over_proposal = [&](auto term) { return sum(sources_[1], term) + sum(sources_[2], term); };
  const double draws = sources_[0].draws;
  if (total_.found == 0 || total_.expected == 0)
    return over_proposal([](double odds) { return 1 / odds; }) / draws;

  const auto samples = static_cast<double>(sources_[0].odds.size());
  double excess = 1;
  double correction = total_.expected / total_.found;
  for (int round = 0; round < 20 && std::isnormal(correction); ++round) {
    excess *= correction;
    if (std::abs(correction - 1) < 1e-3) break;
    const auto chance = [excess](double odds) { return technique_chance(excess * odds); };
    correction = over_proposal(chance) / (samples - sum(sources_[0], chance));
  }
  return excess * samples / draws;
}

}  // namespace varbench
