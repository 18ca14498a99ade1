#include "varbench/reports/tables/overviews.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "varbench/core/text/counted.hpp"

namespace varbench {
namespace {

Table whole_league_table(const League& league, std::size_t max_rows) {
  Table table{.title = "League of " + counted(league.integrands, "integrand"),
              .caption = league_caption(league)};
  std::vector<const LeagueRow*> rows;
  for (const LeagueRow& row : league.rows) {
    if (rows.size() < max_rows || row.name == league.anchor) rows.push_back(&row);
  }
  if (rows.size() < league.rows.size())
    table.footer = fmt::format("Not shown: {} more", league.rows.size() - rows.size());
  const auto add = [&](std::string heading, bool numeric, const auto& text) {
    table.add_column(std::move(heading), numeric, rows, text);
  };
  const auto add_count = [&](std::string heading, int LeagueRow::* member) {
    add(std::move(heading), true, [&](const LeagueRow& row) { return fmt::to_string(row.*member); });
  };
  add("rank", true, [](const LeagueRow& row) { return row.rank ? rank_text(*row.rank, row.tied) : ""; });
  add("estimator/sampler", false,
      [](const LeagueRow& row) { return row.specialist ? row.name + " (specialist)" : row.name; });
  add_count("applies", &LeagueRow::applies);
  add_count("solves", &LeagueRow::solves);
  add_count("wins", &LeagueRow::wins);
  add_count("ties", &LeagueRow::ties);
  add(gain_heading(league.criterion), true,
      [](const LeagueRow& row) { return factor_text(row.speed_up.value); });
  add("low", true, [](const LeagueRow& row) { return factor_text(row.speed_up.low); });
  add("high", true, [](const LeagueRow& row) { return factor_text(row.speed_up.high); });
  add("if it applies", true, [&](const LeagueRow& row) {
    return row.applies < league.integrands ? factor_text(row.speed_up_where_applied) : "";
  });
  add("worst case", false, worst_case_text);
  return table;
}

Table best_of_tags_table(std::span<const League* const> leagues, const std::string& caption) {
  Table table{.title = "The best for each tag", .caption = caption};
  const auto add = [&](std::string heading, bool numeric, const auto& text) {
    table.add_column(std::move(heading), numeric, leagues, text);
  };
  add("tag", false, [](const League& league) { return league.tag; });
  add("integrands", true, [](const League& league) { return fmt::to_string(league.integrands); });
  add("estimator/sampler", false, [](const League& league) { return league.rows.front().name; });
  add("solves", true, [](const League& league) { return fmt::to_string(league.rows.front().solves); });
  add(gain_heading(leagues.front()->criterion), true,
      [](const League& league) { return factor_text(league.rows.front().speed_up.value); });
  add("tied with", true, [](const League& league) {
    const auto others = std::ranges::count(league.rows, 1, &LeagueRow::rank) - 1;
    return others > 0 ? fmt::to_string(others) : "";
  });
  return table;
}

}  // namespace

std::string league_caption(const League& league) {
  return fmt::format("{}; mean {} over {}.", criterion_text(league.criterion), gain_heading(league.criterion),
                     league.anchor.empty() ? "each integrand's reference" : league.anchor);
}

std::string worst_case_text(const LeagueRow& row) {
  return fmt::format("{} on {}", row.worst_speed_up ? factor_text(*row.worst_speed_up) : "unsolved",
                     row.worst_integrand);
}

std::vector<Table> league_tables(std::span<const League> leagues, std::size_t max_rows) {
  if (leagues.front().rows.empty()) return {};
  std::vector<Table> tables{whole_league_table(leagues.front(), max_rows)};
  std::vector<const League*> of_tags;
  for (const League& league : leagues.subspan(1)) {
    if (!league.rows.empty() && league.rows.front().rank) of_tags.push_back(&league);
  }
  if (!of_tags.empty()) tables.push_back(best_of_tags_table(of_tags, tables.front().caption));
  return tables;
}

Table pool_table(const Pool& pool) {
  Table table{
      .title = pool.integrand,
      .caption = fmt::format("{}; median and range over {}.", criterion_text(pool.criterion), pool.option)};
  std::vector<const PooledRow*> rows(pool.rows.size());
  std::ranges::transform(pool.rows, rows.begin(), [](const PooledRow& row) { return &row; });
  const auto add = [&](std::string heading, bool numeric, const auto& text) {
    table.add_column(std::move(heading), numeric, rows, text);
  };
  const auto cost = [&](double amount) {
    return std::isinf(amount) ? "unsolved" : amount_in(pool.criterion.measure, amount);
  };
  const auto add_gain = [&](std::string heading, double Spread::* member) {
    add(std::move(heading), true, [&](const PooledRow& row) -> std::string {
      if (!row.speed_up) return "";
      return (*row.speed_up).*member > 0 ? factor_text((*row.speed_up).*member) : "unsolved";
    });
  };
  add("estimator/sampler", false, [](const PooledRow& row) { return row.name; });
  add("solves", true, [](const PooledRow& row) { return fmt::format("{} of {}", row.solves, row.cells); });
  add("median " + cost_heading(pool.criterion), true,
      [&](const PooledRow& row) { return (row.unsure > 0 ? "≈" : "") + cost(row.cost.median); });
  add("least", true, [&](const PooledRow& row) { return cost(row.cost.least); });
  add("most", true, [&](const PooledRow& row) { return cost(row.cost.most); });
  add_gain("median " + gain_heading(pool.criterion), &Spread::median);
  add_gain("least", &Spread::least);
  add_gain("most", &Spread::most);
  return table;
}

}  // namespace varbench
