#include "varbench/integrands/search/tabulated_pdf.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "varbench/integrands/formula/compiled_formula.hpp"
#include "varbench/integrands/formula/stage_trial.hpp"
#include "varbench/integrands/search/axis_map.hpp"
#include "varbench/integrands/search/search.hpp"
#include "varbench/integrands/techniques/tabulated.hpp"
#include "varbench/integrands/techniques/uniform.hpp"

namespace varbench::formula {
namespace {

/// Between neighbouring cells, a rise by this factor is the edge of a support, though on a background.
constexpr double steep_rise = 1024;

struct Neighbourhood {
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;
};

/// The least and greatest value among a cell and those that touch it.
Neighbourhood values_around(const DensityTable& table, int row, int column) {
  Neighbourhood around;
  for (int r = std::max(row - 1, 0); r <= std::min(row + 1, table.rows - 1); ++r) {
    for (int c = std::max(column - 1, 0); c <= std::min(column + 1, table.columns - 1); ++c) {
      const double value = table.values[r * table.columns + c];
      around = {std::min(around.least, value), std::max(around.greatest, value)};
    }
  }
  return around;
}

/// Looks at a block of points that reach almost to the cell's sides.
double greatest_in_cell(const BlockFunction& pdf, const Domain& domain, const DensityTable& table, int row,
                        int column) {
  constexpr double inset = 1e-9;
  const int side = domain.dimension() == 2 ? static_cast<int>(std::sqrt(block_size)) : block_size;
  Block x(domain.dimension());
  for (int axis = 0; axis < x.size(); ++axis) {
    for (int i = 0; i < block_size; ++i) {
      const double within = std::lerp(inset, 1 - inset, (axis == 0 ? i % side : i / side) / (side - 1.0));
      const double unit = axis == 0 ? (row + within) / table.rows : (column + within) / table.columns;
      x[axis][i] = std::lerp(domain.bounds[axis].low, domain.bounds[axis].high, unit);
    }
  }
  Column values;
  pdf(block_size, x, values);
  return std::ranges::max(std::span(values.values).first(block_size));
}

DensityTable covering_table(const BlockFunction& density, const Domain& domain, DensityTable shape) {
  const DensityTable coarse = tabulate(domain, density, std::move(shape));
  if (std::ranges::max(coarse.values) == 0) {
    throw InputError("the pdf is 0 wherever it was tabulated; widen it, or give its sample too");
  }
  // A cell that the pdf's support only grazes must still be sampled, or the estimate would lack that sliver.
  // It gets its neighbours' density: with its own small mean, the sliver's rare samples would weigh hugely.
  DensityTable table = coarse;
  for (int cell = 0; cell < std::ssize(table.values); ++cell) {
    const auto [row, column] = std::div(cell, table.columns);
    const Neighbourhood around = values_around(coarse, row, column);
    const double outside = steep_rise * around.least;
    if (around.greatest <= outside) continue;
    if (coarse.values[cell] > outside || greatest_in_cell(density, domain, table, row, column) > outside) {
      table.values[cell] = around.greatest;
    }
  }
  return table;
}

/// Halves a cell until it is small against the peaks' widths and its distance from them.
void add_graded_edges(Bounds cell, std::span<const Bounds> peaks, double growth, std::vector<double>& edges) {
  const double middle = std::midpoint(cell.low, cell.high);
  const auto is_near = [&](Bounds peak) {
    return cell.high - cell.low > growth * (std::abs(middle - peak.low) + std::abs(middle - peak.high));
  };
  if (cell.low < middle && middle < cell.high && std::ranges::any_of(peaks, is_near)) {
    add_graded_edges({cell.low, middle}, peaks, growth, edges);
    add_graded_edges({middle, cell.high}, peaks, growth, edges);
  } else {
    edges.push_back(cell.high);
  }
}

/// The usual cells of an axis, and finer ones around any knots that are closer than those.
AxisMap graded_axis(const Search& search, int axis) {
  const Domain& domain = search.whole.domain;
  const auto [low, high] = domain.bounds[axis];
  const int usual = usual_table(domain.dimension()).rows;
  std::vector<Bounds> peaks;
  for (const SearchedTerm& term : search.terms) {
    const std::vector<double>& knots = term.knots[axis];
    for (std::size_t k = 1; k < knots.size(); ++k) {
      if ((knots[k] - knots[k - 1]) * usual < high - low) peaks.push_back({knots[k - 1], knots[k]});
    }
  }
  // Many peaks share a table of about a million cells.
  const double growth = std::sqrt(static_cast<double>(peaks.size())) * 4 / usual;
  std::vector<double> edges{low};
  for (int cell = 1; cell <= usual; ++cell)
    add_graded_edges({edges.back(), std::lerp(low, high, 1.0 * cell / usual)}, peaks, growth, edges);
  return AxisMap::between(edges);
}

/// A table on the unit cube, with a cell for each piece of the axes' maps.
class GradedWarp final : public Warp {
 public:
  GradedWarp(std::vector<AxisMap> maps, std::shared_ptr<const Warp> table)
      : maps_(std::move(maps)), table_(std::move(table)) {}

  void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* pdf) const override {
    table_->sample(count, state, u, x, pdf);
    for (int axis = 0; axis < x.size; ++axis) {
      for (int i = 0; i < count; ++i) x[axis][i] = maps_[axis].point_at(x[axis][i], pdf[i]);
    }
  }

  void pdf(int count, ConstColumns state, ConstColumns x, double* pdf) const override {
    thread_local Block middle(2);
    Column scale;
    scale.values.fill(1);
    for (int axis = 0; axis < x.size; ++axis) {
      for (int i = 0; i < count; ++i)
        middle[axis][i] = (maps_[axis].piece_of(x[axis][i], scale[i]) + 0.5) / maps_[axis].size();
    }
    table_->pdf(count, state, middle.first(x.size), pdf);
    for (int i = 0; i < count; ++i) pdf[i] *= scale[i];
  }

 private:
  std::vector<AxisMap> maps_;
  std::shared_ptr<const Warp> table_;
};

Technique graded_technique(const std::string& name, const BlockFunction& density,
                           const std::vector<AxisMap>& maps, const DensityTable& shape) {
  const Domain cube = Domain::cube(static_cast<int>(maps.size()));
  const Technique grid = product_technique(maps);
  Block x(cube.dimension());
  Column grid_pdf;
  const BlockFunction on_grid = [&](int count, ConstColumns u, double* values) {
    grid.warp->sample(count, {}, u, x, grid_pdf);
    density(count, std::as_const(x), values);
  };
  const BlockFunction volume = [&](int count, ConstColumns u, double* values) {
    grid.warp->sample(count, {}, u, x, values);
    for (int i = 0; i < count; ++i) values[i] = 1 / values[i];
  };
  DensityTable table = covering_table(on_grid, cube, shape);
  std::ranges::transform(table.values, tabulate(cube, volume, shape).values, table.values.begin(),
                         std::multiplies());
  Technique technique = tabulated_technique(name, cube, table);
  technique.warp = std::make_shared<GradedWarp>(maps, technique.warp);
  return technique;
}

}  // namespace

Technique tabulated_pdf(const std::string& name, const Graph& graph, NodeId pdf, const Domain& domain) {
  const CompiledFormula compiled(graph, pdf);
  const BlockFunction density = [&](int count, ConstColumns x, double* values) {
    compiled.run(count, {}, x, values);
    require_densities(count, values, x);
  };
  const Search search = search_formula(graph, pdf, {.domain = domain, .base = uniform_technique(domain)});
  std::vector<AxisMap> maps{graded_axis(search, 0)};
  if (domain.dimension() == 2) maps.push_back(graded_axis(search, 1));
  const DensityTable shape{.rows = maps[0].size(), .columns = maps.size() == 2 ? maps[1].size() : 1};
  const DensityTable usual = usual_table(domain.dimension());
  return shape.rows == usual.rows && shape.columns == usual.columns
             ? tabulated_technique(name, domain, covering_table(density, domain, usual))
             : graded_technique(name, density, maps, shape);
}

}  // namespace varbench::formula
