#include "varbench/integrands/search/search.hpp"

#include "varbench/integrands/formula/compiled_formula.hpp"
#include "varbench/integrands/search/descent.hpp"
#include "varbench/integrands/search/inner_modes.hpp"
#include "varbench/integrands/search/term_search.hpp"

namespace varbench {
namespace {

/// The limit on a formula's nodes times its axes, with which the time of a descent grows.
constexpr double most_searched_size = 1 << 16;
/// The share of the domain within which a quadrature's nodes may miss a feature.
constexpr double finest_detail = 2e-4;

/// Weighs points for the term whose logarithm is `own_log`, one of `logs`. A term's part of f is f times
/// |term| over the sum of all |terms|, so the parts add up to f.
Weigher weigher(formula::Graph& graph, formula::NodeId f, formula::NodeId own_log,
                std::vector<formula::NodeId> logs, bool is_bounded) {
  // A point is computed again in a wider range if this sum is NaN, as after an underflow in the term.
  const formula::NodeId size = graph.apply(*formula::find_function("max"), {own_log, graph.constant(0)});
  logs.insert(logs.begin(), {f, own_log});
  const formula::CompiledFormula compiled(graph, graph.apply(formula::op::add, {f, size}), logs);
  return [=](PointCloud cloud) {
    Column unused;
    Block values(static_cast<int>(logs.size()));
    for_blocks_of(cloud, [&](int first, int count, ConstColumns x) {
      compiled.run(count, {}, x, unused, values);
      for (int i = 0; WeightedPoint & point : std::span(cloud).subspan(first, count)) {
        const double own = values[1][i];
        double sum = 0;
        for (int other = 2; other < values.size(); ++other)
          sum += std::fmax(std::exp(values[other][i] - own), 0);
        point.f = values[0][i++];
        if (point.volume == 0 || !std::isfinite(point.f * point.volume + own)) continue;
        point.mass = point.f / sum * point.volume;
        // Terms that cancel far out, as in 1 / x - 1 / (x + 1), have no integral of their own.
        const double least = is_bounded ? own : own + std::log(std::numeric_limits<double>::min());
        point.log_target = std::clamp(std::log(std::abs(point.f / sum)), least, own);
      }
    });
    return cloud;
  };
}

/// Nothing that an `earlier` search of other terms found is lost.
Search search_terms(formula::Graph& graph, formula::NodeId f, const std::vector<formula::NodeId>& logs,
                    Search earlier) {
  // Each of its points stands for only its own term's share of its volume.
  for (WeightedPoint& point : earlier.points) point = {point.x, point.mass == 0 ? 0 : point.mass / point.f};
  Search search{.whole = earlier.whole, .unknown = earlier.unknown};
  for (const formula::NodeId log : logs) {
    add_term(search, {graph, log}, weigher(graph, f, log, logs, search.whole.domain.is_bounded()),
             earlier.points, logs.size() == 1);
  }
  return search;
}

/// Descents by how much f varies, and not by its size, crowd on its jumps, holes and faint needles.
bool has_fine_detail(formula::Enclosure f, const Search& search) {
  const Stage& whole = search.whole;
  // What varies only by the rounding of a typical f, which is its geometric mean by mass, is flat.
  double log_sum = 0;
  for (const WeightedPoint& point : search.points)
    log_sum += point.mass == 0 ? 0 : std::abs(point.mass) * std::log(std::abs(point.f));
  const double rounding = 1e-12 * std::exp(log_sum / total_size(search.points));
  const LogBound variation = [&](std::span<const Bounds> box) {
    const auto [low, high] = f.over(box);
    return std::log(std::fmax(high - low, rounding));
  };
  PointCloud landings = descend(variation, whole.domain, block_size, 0, Key());
  // The first axis sees f vary along the second too, so each takes its turn as the last.
  std::ranges::move(descend(variation, whole.domain, block_size, 1, Key()), back_inserter(landings));
  for (int i = 0; const double pdf : pdfs_at(landings, {&whole.base})) {
    // Loose bounds make poles of harmless places, as in sin(x) / x.
    const WeightedPoint& landing = landings[i++];
    if (landing.depth <= 2 && landing.volume * pdf * block_size < finest_detail) return true;
  }
  return false;
}

}  // namespace

Search search_formula(formula::Graph graph, formula::NodeId f, const Stage& whole) {
  if (1.0 * graph.size() * std::max(whole.domain.dimension(), 8) > most_searched_size) return {whole};
  const formula::Terms expansion(graph, f);
  std::vector<formula::NodeId> logs = expansion.logs_of(f);
  Search search = search_terms(graph, f, logs, {whole});
  // An inner mode becomes a term of its own if the first search's density does not reach it. Half of the
  // points are spread out, as a mode that lies elsewhere looks flat across a narrow peak.
  const std::size_t terms = logs.size();
  std::vector<Component> fits = search.fits;
  fits.push_back({Knots(whole.domain.dimension()), search.fits.empty() ? 1 : total_size(search.points)});
  const PointCloud seen = draw_points(density_of(fits, whole.domain), whole.domain, usual_points, Key());
  for (const formula::NodeId log :
       formula::logs_at_inner_modes(graph, expansion, f, search.descents_failed)) {
    PointCloud weighed = weigher(graph, f, log, {log}, true)(seen);
    if (is_measured(weighed)) continue;
    // Many points on its top show that it is reached too, however unevenly.
    for (WeightedPoint& point : weighed) point.volume = 1;
    if (!is_measured(weighed)) logs.push_back(log);
  }
  // Twice, as two such terms may share a mode that only one of them finds.
  if (logs.size() > terms) search = search_terms(graph, f, logs, search_terms(graph, f, logs, search));
  if (search.descents_failed || search.typical_mass == 0) search.typical_mass = HUGE_VAL;
  if (terms > 0 && whole.domain.dimension() <= 2 && has_fine_detail({graph, f}, search))
    search.least_narrow_mass = 0;
  return search;
}

}  // namespace varbench
