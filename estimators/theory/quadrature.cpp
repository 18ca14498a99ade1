#include "varbench/estimators/theory/quadrature.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

#include "varbench/core/watcher.hpp"
#include "varbench/estimators/theory/cell_rule.hpp"

namespace varbench {
namespace {

struct QuadratureCell {
  std::array<double, 2> low{0, 0};
  std::array<double, 2> width{1, 1};
  int division = 0;

  double volume() const { return width[0] * width[1]; }
  /// False once the nodes of a half would round to each other, or its volume underflow.
  bool can_halve(int axis) const { return width[axis] > 0x1p-46 * low[axis] && volume() > 1e-200; }
};

/// How urgently a cell should be halved, and along which axis.
struct Urgency {
  double error = 0;
  int axis = 0;
};

class AdaptiveQuadrature {
 public:
  AdaptiveQuadrature(const CubeIntegrands& integrands, const QuadratureSettings& settings)
      : integrands_(integrands),
        settings_(settings),
        cell_points_(static_cast<int>(std::pow(rule_size, settings.dimension))),
        u_(settings.dimension),
        out_(settings.integrals) {}

  Quadrature run() {
    Quadrature result{.integrals = std::vector<Integral>(settings_.integrals),
                      .by_division = std::vector<double>(settings_.divisions)};
    cells_ = starting_cells();
    if (!measure(cells_, means_)) {
      for (Integral& integral : result.integrals) integral.error = std::numeric_limits<double>::infinity();
      return result;
    }
    std::vector<double> aims(settings_.integrals);
    bool hopeless = false;
    do {
      result.converged = true;
      const bool hurries = settings_.passable > 0 && spent_ > settings_.budget / 20;
      const double tolerance = hurries ? settings_.passable : settings_.tolerance;
      for (int k = 0; k < settings_.integrals; ++k) {
        const Integral& integral = result.integrals[k] = total(k);
        aims[k] = std::max(tolerance * integral.absolute,
                           settings_.negligible.empty() ? 0 : settings_.negligible[k]);
        result.converged = result.converged && integral.error <= aims[k];
        hopeless = hopeless ||
                   (hurries && integral.error * spent_ > settings_.patience * aims[k] * settings_.budget);
        // Where only an end node has seen f, the integral of |f| is still 0.
        aims[k] = std::max({aims[k], 1e-16 * integral.error, std::numeric_limits<double>::min()});
      }
    } while (!result.converged && !hopeless && refine(aims));
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      result.by_division[cells_[i].division] += cells_[i].volume() * mean(i, 0).value;
    }
    return result;
  }

 private:
  const CellMean& mean(std::size_t cell, int integral) const {
    return means_[cell * settings_.integrals + integral];
  }

  std::vector<QuadratureCell> starting_cells() const {
    const int across = settings_.dimension > 0 ? settings_.divisions : 1;
    const int down = settings_.dimension > 1 ? settings_.second_divisions.value_or(settings_.divisions) : 1;
    std::vector<QuadratureCell> cells;
    cells.reserve(across * down);
    for (int i = 0; i < across; ++i) {
      for (int j = 0; j < down; ++j) {
        cells.push_back({{1.0 * i / across, 1.0 * j / down}, {1.0 / across, 1.0 / down}, i});
      }
    }
    return cells;
  }

  /// Summed afresh each round: a running total would keep the rounding of errors that were once huge.
  Integral total(int integral) const {
    Integral sum;
    // Thousands of additions in double would round by more than the error below allows for.
    long double value = 0;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      const double volume = cells_[i].volume();
      value += volume * mean(i, integral).value;
      sum.error += volume * mean(i, integral).error();
      sum.absolute += volume * mean(i, integral).absolute;
      // A cell at the limit of resolution may hide as much again as it shows.
      if (!cells_[i].can_halve(0) || !cells_[i].can_halve(1))
        sum.error += volume * mean(i, integral).absolute;
    }
    sum.value = static_cast<double>(value);
    sum.error += 8 * std::numeric_limits<double>::epsilon() * sum.absolute;
    return sum;
  }

  Urgency urgency(std::size_t cell, std::span<const double> aims) const {
    Urgency most;
    for (int k = 0; k < settings_.integrals; ++k) {
      const CellMean& part = mean(cell, k);
      const double error = cells_[cell].volume() * part.error() / aims[k];
      if (error > most.error) most = {error, part.errors[1] > part.errors[0] ? 1 : 0};
    }
    return most;
  }

  /// Halves the cells whose errors are near the largest. Returns false, with nothing changed, if it cannot.
  bool refine(std::span<const double> aims) {
    std::vector<Urgency> urgencies(cells_.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) urgencies[i] = urgency(i, aims);
    const double largest = std::ranges::max(urgencies, {}, &Urgency::error).error;

    std::vector<std::size_t> parents;
    std::vector<QuadratureCell> halves;
    for (std::size_t i = 0; i < cells_.size() && spent_ < settings_.budget; ++i) {
      const auto [error, axis] = urgencies[i];
      if (error <= largest / 4 || !cells_[i].can_halve(axis)) continue;
      QuadratureCell half = cells_[i];
      half.width[axis] /= 2;
      halves.push_back(half);
      half.low[axis] += half.width[axis];
      halves.push_back(half);
      parents.push_back(i);
      spent_ += 2 * cell_points_;
    }
    std::vector<CellMean> means;
    if (parents.empty() || !measure(halves, means)) return false;

    const int each = settings_.integrals;
    for (std::size_t i = 0; i < parents.size(); ++i) {
      const auto both = means.begin() + 2 * i * each;
      cells_[parents[i]] = halves[2 * i];
      std::copy_n(both, each, means_.begin() + parents[i] * each);
      cells_.push_back(halves[2 * i + 1]);
      means_.insert(means_.end(), both + each, both + 2 * each);
    }
    return true;
  }

  /// Appends each cell's means. Returns false if one is not finite.
  bool measure(std::span<const QuadratureCell> cells, std::vector<CellMean>& means) {
    constexpr std::size_t batch_size = block_size / rule_size;
    for (std::size_t first = 0; first < cells.size(); first += batch_size) {
      const auto batch = cells.subspan(first, std::min(batch_size, cells.size() - first));
      const int count = static_cast<int>(batch.size()) * cell_points_;
      place_nodes(batch, count);
      evaluate(count);
      for (int start = 0; start < count; start += cell_points_) {
        for (int k = 0; k < settings_.integrals; ++k) {
          const CellMean& part =
              means.emplace_back(cell_mean(settings_.dimension, &values_[k * count + start]));
          if (!std::isfinite(part.absolute + part.error())) return false;
        }
      }
    }
    return true;
  }

  void place_nodes(std::span<const QuadratureCell> cells, int count) {
    points_.resize(settings_.dimension * count);
    const std::array<double, rule_size>& nodes = rule_nodes();
    double* point = points_.data();
    for (int axis = 0; axis < settings_.dimension; ++axis) {
      for (const QuadratureCell& cell : cells) {
        for (int line = 0; line < cell_points_ / rule_size; ++line, point += rule_size) {
          for (int i = 0; i < rule_size; ++i) {
            point[i] = std::min(cell.low[axis] + cell.width[axis] * nodes[axis == 0 ? i : line], 1 - 0x1p-53);
          }
        }
      }
    }
  }

  void evaluate(int count) {
    checkpoint();
    values_.resize(settings_.integrals * count);
    for (int first = 0; first < count; first += block_size) {
      const int size = std::min(block_size, count - first);
      for (int axis = 0; axis < u_.size(); ++axis)
        std::copy_n(&points_[axis * count + first], size, u_[axis]);
      integrands_(size, std::as_const(u_), out_);
      for (int k = 0; k < out_.size(); ++k) std::copy_n(out_[k], size, &values_[k * count + first]);
    }
  }

  const CubeIntegrands& integrands_;
  const QuadratureSettings& settings_;
  int cell_points_;
  std::int64_t spent_ = 0;
  std::vector<QuadratureCell> cells_;
  /// The mean of each integral over each cell, cell after cell.
  std::vector<CellMean> means_;
  std::vector<double> points_;
  std::vector<double> values_;
  Block u_;
  Block out_;
};

}  // namespace

Quadrature integrate_cube(const CubeIntegrands& integrands, const QuadratureSettings& settings) {
  return AdaptiveQuadrature(integrands, settings).run();
}

}  // namespace varbench
