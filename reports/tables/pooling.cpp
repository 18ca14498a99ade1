#include "varbench/reports/tables/pooling.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "varbench/core/error.hpp"
#include "varbench/reports/tables/labels.hpp"

namespace varbench {
namespace {

Spread spread_of(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t last = values.size() - 1;
  return {values[last / 2] / 2 + values[(last + 1) / 2] / 2, values.front(), values.back()};
}

struct PoolMember {
  const Ranking* ranking;
  const Standing* standing;
};

PooledRow pooled_row(const std::string& name, std::span<const PoolMember> members) {
  PooledRow row{.name = name, .cells = static_cast<int>(members.size())};
  std::vector<double> costs;
  std::vector<double> speed_ups;
  costs.reserve(members.size());
  for (const auto& [ranking, standing] : members) {
    row.solves += standing->cost ? 1 : 0;
    row.unsure += standing->extrapolated || !standing->is_bounded() ? 1 : 0;
    costs.push_back(standing->cost ? standing->cost->value : HUGE_VAL);
    if (ranking->anchor && ranking->anchor->cost) speed_ups.push_back(standing->speed_up.value_or(0));
  }
  row.cost = spread_of(std::move(costs));
  if (!speed_ups.empty()) row.speed_up = spread_of(std::move(speed_ups));
  return row;
}

}  // namespace

std::vector<Pool> pools_of(std::span<const Source> sources, const std::string& option, View view) {
  view.one_measure = true;
  view.labelled = false;
  const std::vector<Ranking> rankings = rank_cells(sources, view);
  std::set<std::string> seen;
  // Ids are all that every kind of input has. They leave out an option at its default, which so joins the
  // pool.
  const auto pooled = [&](std::string_view text) {
    const SplitId id(text);
    for (const auto& setting : id.settings) seen.insert(setting.first);
    return id.without(option);
  };
  std::vector<Pool> pools;
  std::map<std::string, std::map<std::string, std::vector<PoolMember>>> members;
  for (const Ranking& ranking : rankings) {
    const std::string integrand = pooled(ranking.integrand);
    for (const Standing& standing : ranking.standings) {
      const CellResult& cell = *standing.cell;
      if (cell.oracle) continue;
      if (!members.contains(integrand)) pools.push_back({integrand, option, ranking.criterion});
      const std::string name = configuration_name(pooled(cell.estimator), pooled(cell.sampler));
      members[integrand][with_source(name, *standing.source)].push_back({&ranking, &standing});
    }
  }
  seen.erase("");
  if (seen.empty()) throw InputError("--pool: no cell's id has an option; sweep one in the suite");
  if (!seen.contains(option))
    throw InputError("--pool: {}", unknown_name("option", option, {seen.begin(), seen.end()}).what());
  for (Pool& pool : pools) {
    for (const auto& [name, cells] : members[pool.integrand]) pool.rows.push_back(pooled_row(name, cells));
    std::ranges::stable_sort(pool.rows, {}, [](const PooledRow& row) { return row.cost.median; });
  }
  return pools;
}

}  // namespace varbench
