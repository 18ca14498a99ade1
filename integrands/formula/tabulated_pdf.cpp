#include "varbench/integrands/formula/tabulated_pdf.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "varbench/integrands/formula/stage_probe.hpp"
#include "varbench/integrands/tabulated.hpp"

namespace varbench::formula {
namespace {

bool touches_positive_cell(const DensityTable& table, int row, int column) {
  for (int r = std::max(row - 1, 0); r <= std::min(row + 1, table.rows - 1); ++r) {
    for (int c = std::max(column - 1, 0); c <= std::min(column + 1, table.columns - 1); ++c) {
      if (table.values[r * table.columns + c] > 0) return true;
    }
  }
  return false;
}

/// Over a block of points that reach almost to the cell's sides.
double close_cell_mean(const BlockFunction& pdf, const Domain& domain, const DensityTable& table, int row,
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
  return std::accumulate(values.values.begin(), values.values.begin() + block_size, 0.0) / block_size;
}

}  // namespace

Technique tabulated_pdf(const std::string& name, const Program& pdf, const Domain& domain) {
  const BlockFunction density = [&](int count, ConstColumns x, double* values) {
    pdf.run(count, {}, x, values);
    require_densities(count, values, x);
  };
  const DensityTable coarse = tabulate(domain, density);
  if (std::ranges::max(coarse.values) == 0) {
    throw InputError("the pdf is 0 wherever it was tabulated; widen it, or give its sample too");
  }
  // A cell that the pdf's support only grazes must still be sampled, or the estimate would lack that sliver.
  DensityTable table = coarse;
  for (int cell = 0; cell < std::ssize(table.values); ++cell) {
    const auto [row, column] = std::div(cell, table.columns);
    if (coarse.values[cell] > 0 || !touches_positive_cell(coarse, row, column)) continue;
    table.values[cell] = close_cell_mean(density, domain, table, row, column);
  }
  return tabulated_technique(name, domain, table);
}

}  // namespace varbench::formula
