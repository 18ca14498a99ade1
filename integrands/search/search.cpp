#include "varbench/integrands/search/search.hpp"

#include <cmath>
#include <numeric>

#include "varbench/core/lanes.hpp"
#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/formula/compiled_formula.hpp"
#include "varbench/integrands/formula/enclosure.hpp"
#include "varbench/integrands/search/descent.hpp"
#include "varbench/integrands/search/fit.hpp"
#include "varbench/integrands/search/terms.hpp"

namespace varbench {
namespace {

using formula::Enclosure;
using formula::NodeId;

/// The limit on a formula's nodes times its axes, with which the time of a descent grows.
constexpr double most_searched_size = 1 << 16;
/// The blocks of descents that a term gets, and the interval operations that they may take.
constexpr std::size_t usual_descent_blocks = 8;
constexpr double usual_descent_work = 1 << 20;
/// A term that the fitted technique follows badly gets this many times as much.
constexpr int further_effort = 16;
constexpr int fitted_blocks = 32;
/// A term is measured if its points have this effective size.
constexpr double least_effective_size = 32;
constexpr int other_fits = 8;
constexpr int landmarks_of_a_kind = 12;
/// Stands for the logarithm of 0 where a difference is taken.
constexpr double log_of_nothing = -700;

/// One term's part of f.
class TermPart final : public StageFunction {
 public:
  TermPart(std::shared_ptr<const formula::CompiledFormula> f_and_logs, int terms, int own, bool is_bounded)
      : f_and_logs_(std::move(f_and_logs)), terms_(terms), own_(own), is_bounded_(is_bounded) {}

  void evaluate(int count, ConstColumns /*state*/, ConstColumns x, const StageValues& out) const override {
    Column f;
    compute(count, x, f, out.added, nullptr);
  }

  /// Leaves out the points at which a number is not finite.
  void operator()(WeightedPoints& points) const {
    compute(block_size, std::as_const(points.x), points.f, points.part, points.log_target);
    for (int i = 0; i < block_size; ++i) {
      if (!std::isfinite(points.f[i] * points.volume[i])) points.volume[i] = 0;
      if (points.volume[i] == 0) points.log_target[i] = -HUGE_VAL;
    }
  }

 private:
  void compute(int count, ConstColumns x, double* f, double* part, double* log_target) const {
    thread_local Block logs;
    if (logs.size() < terms_) logs = Block(terms_);
    f_and_logs_->run(count, {}, x, f, logs.first(terms_));
    constexpr double largest = std::numeric_limits<double>::max() / 2;
    for_lanes(count, [&](int i) {
      const auto log_term = [&](int term) {
        const Lanes value = load(logs[term] + i);
        return select(value > -largest, min(value, Lanes(largest)), Lanes(-largest));
      };
      Lanes top = -largest;
      for (int term = 0; term < terms_; ++term) top = max(top, log_term(term));
      const auto relative = [&](int term) { return exp(max(log_term(term) - top, Lanes(log_of_nothing))); };
      Lanes sum = 0.0;
      for (int term = 0; term < terms_; ++term) sum += relative(term);
      store(part + i, load(f + i) * (relative(own_) / sum));
      if (log_target == nullptr) return;
      // Terms that cancel far out, as in 1 / x - 1 / (x + 1), have no integral of their own.
      const Lanes cancelled = is_bounded_ ? Lanes(0.0) : log(abs(load(f + i)) / sum) - top;
      store(log_target + i, select(log_term(own_) > -largest,
                                   log_term(own_) + min(max(cancelled, Lanes(log_of_nothing)), Lanes(0.0)),
                                   Lanes(-HUGE_VAL)));
    });
  }

  std::shared_ptr<const formula::CompiledFormula> f_and_logs_;
  int terms_;
  int own_;
  bool is_bounded_;
};

bool is_measured(const PointCloud& cloud) { return effective_size(cloud) >= least_effective_size; }

/// Keeps the points at which a sample of the technique would score more than any of `fitted` did.
PointCloud beyond_reach(PointCloud cloud, const PointCloud& fitted, const Technique& technique) {
  const double highest_score = size_of(fitted).largest * static_cast<double>(fitted.size()) * block_size;
  for (WeightedPoints& points : cloud) {
    Column pdf;
    technique.warp->pdf(block_size, {}, std::as_const(points.x), pdf);
    for (int i = 0; i < block_size; ++i) {
      if (std::abs(points.part[i]) <= highest_score * pdf[i]) points.volume[i] = 0;
    }
  }
  return cloud;
}

/// Searches for one term. It holds scratch space, so it serves one thread.
class TermSearch {
 public:
  TermSearch(const formula::Graph& graph, NodeId log_term, const TermPart& part, const Domain& domain,
             Key key)
      : enclosure_(graph, log_term), part_(part), domain_(domain), key_(key) {}

  void add_to(Search& search, bool is_only_term) {
    descend_up_to(1);
    const auto [technique, knots] = fit_product({descents_.front()}, domain_, enclosure_.axes(), part_, key_);
    PointCloud fitted = draw_points(technique, fitted_blocks, domain_, part_, key_.child("fitted"));
    // No fit follows a ridge, or a pole that holds much of the mass.
    const double deep_mass = mass_beyond_descents(fitted).mass / static_cast<double>(descents_.size());
    const bool is_fit_poor =
        effective_size(fitted) < block_size || deep_mass * block_size > size_of(fitted).total;
    if (is_fit_poor) {
      descend_up_to(further_effort);
      const int blocks = fitted_blocks * std::clamp(block_size / domain_.dimension(), 1, further_effort);
      fitted = draw_points(technique, blocks, domain_, part_, key_.child("fitted again"));
    }
    for (WeightedPoints& points : descents_) {
      for (double& volume : points.volume.values) volume /= static_cast<double>(descents_.size());
    }
    SearchedTerm term{search.whole, knots, descents_};
    term.stage.base = technique;
    if (!is_only_term) term.stage.function = std::make_shared<TermPart>(part_);
    term.is_by_descents = is_fit_poor && effective_size(descents_) > effective_size(fitted) &&
                          2 * size_of(descents_).total > size_of(fitted).total;
    if (!term.is_by_descents) {
      term.points = beyond_reach(descents_, fitted, technique);
      term.points.insert(term.points.end(), fitted.begin(), fitted.end());
    }
    if (UnknownMass deep = mass_beyond_descents(term.points); deep.mass != 0)
      search.unknown.push_back(std::move(deep));
    // Beside another term, one that was hardly seen would leave no trace in the error.
    if (is_measured(term.points) ? may_have_other_modes(fitted, technique, search.whole.base)
                                 : !is_only_term) {
      const double most = upper_sum(bound(), domain_.bounds);
      for (const double sign : {-1.0, 1.0})
        search.unknown.push_back({most, point_of(fitted.front().x, 0), sign * HUGE_VAL});
    }
    for (int i = 0; i < landmarks_of_a_kind && domain_.dimension() <= 2; ++i) {
      if (fitted.front().mass(i) != 0) search.landmarks.push_back(point_of(fitted.front().x, i));
    }
    search.terms.push_back(std::move(term));
  }

 private:
  LogBound bound() {
    return [this](std::span<const Bounds> box) { return enclosure_.over(box).high; };
  }

  /// Each replicate is a Kronecker sequence (Roberts, 2018) under a random shift.
  void descend_up_to(int effort) {
    std::vector<double> u(domain_.bounds.size());
    double root = 2;
    for (int round = 0; round < block_size; ++round)
      root = std::pow(1 + root, 1.0 / (domain_.dimension() + 1));
    while (descents_.size() < effort * usual_descent_blocks &&
           enclosure_.work() < effort * usual_descent_work) {
      checkpoint();
      WeightedPoints& points = descents_.emplace_back(WeightedPoints{.x = Block(domain_.dimension())});
      for (int i = 0; i < block_size; ++i) {
        const auto [index, replicate] = std::div(static_cast<int>(depths_.size()), replicates_of_points);
        for (int axis = 0; axis < points.x.size(); ++axis)
          u[axis] =
              std::fmod(key_.child(replicate).child(axis).uniform() + index / std::pow(root, axis + 1), 1);
        const Landing landing =
            descend(bound(), domain_.bounds, u, key_.child("descent").child(depths_.size()));
        for (int axis = 0; axis < points.x.size(); ++axis) points.x[axis][i] = landing.x[axis];
        points.volume[i] = landing.depth < deepest_step ? std::exp(-landing.log_pdf) / block_size : 0;
        depths_.push_back(landing.depth);
      }
      part_(points);
    }
  }

  /// Where bounds are too loose for descents, a fit climbs to one mode and cannot tell if there are more. So
  /// other fits start afresh, and must not end elsewhere.
  bool may_have_other_modes(const PointCloud& fitted, const Technique& technique,
                            const Technique& base) const {
    if (is_measured(descents_) ||
        is_measured(draw_points(base, fitted_blocks, domain_, part_, key_.child("base"))))
      return false;
    for (int k = 0; k < other_fits; ++k) {
      const Key key = key_.child("other fit").child(k);
      const Fit other = fit_product({}, domain_, enclosure_.axes(), part_, key);
      const PointCloud points = draw_points(other.technique, 2, domain_, part_, key.child("check"));
      if (is_measured(points) &&
          2 * size_of(beyond_reach(points, fitted, technique)).total > size_of(points).total)
        return true;
    }
    return false;
  }

  /// Compares the mass in the last third of the way to a pole, or to infinity, with that in the middle third.
  /// If it has halved, a geometric series bounds the rest. The mass of 1 / (x log x) falls to 0.58.
  UnknownMass mass_beyond_descents(const PointCloud& all) const {
    constexpr int third = deepest_step / 3;
    // Summed with their signs at each depth, where rounding noise cancels.
    std::array<double, deepest_step> masses{};
    UnknownMass rest;
    for (std::size_t k = 0; k < depths_.size(); ++k) {
      const WeightedPoints& points = descents_[k / block_size];
      const int i = static_cast<int>(k % block_size);
      if (points.mass(i) == 0) continue;
      masses[depths_[k]] += points.mass(i);
      if (depths_[k] < deepest_step - third) continue;
      rest.mass += std::abs(points.mass(i));
      if (rest.x.empty() || depths_[k] + 1 == deepest_step)
        rest = {rest.mass, point_of(points.x, i), points.f[i]};
    }
    const auto add_size = [](double sum, double mass) { return sum + std::abs(mass); };
    const double last = std::accumulate(masses.end() - third, masses.end(), 0.0, add_size);
    const double middle = std::accumulate(masses.end() - 2 * third, masses.end() - third, 0.0, add_size);
    // A mass that is a mere trace of the whole is poorly measured.
    if (2 * last > std::max(middle, rest.mass) && last * least_effective_size > size_of(all).total)
      rest.mass = HUGE_VAL;
    return rest;
  }

  Enclosure enclosure_;
  const TermPart& part_;
  const Domain& domain_;
  Key key_;
  PointCloud descents_;
  std::vector<int> depths_;
};

/// Descents by how much f varies, and not by its size, end on its jumps, holes and faint needles.
void add_landmarks_of_variation(const formula::Graph& graph, NodeId f, Search& search) {
  Enclosure enclosure(graph, f);
  const LogBound variation = [&](std::span<const Bounds> box) {
    const Bounds range = enclosure.over(box);
    return std::log(range.high > range.low ? range.high - range.low : 0);
  };
  for (int k = 0; k < 2 * landmarks_of_a_kind; ++k) {
    const Key key = Key().child("variation").child(k);
    const Landing landing = descend(variation, search.whole.domain.bounds,
                                    std::array{key.child("u1").uniform(), key.child("u2").uniform()}, key);
    // A line on a pole would have the quadrature hit it, and one far out would only slow it.
    if (landing.depth < deepest_step / 8) search.landmarks.push_back(landing.x);
  }
}

}  // namespace

Search search_formula(formula::Graph graph, NodeId f, Stage whole) {
  Search search{std::move(whole)};
  const Domain domain = search.whole.domain;
  if (1.0 * graph.size() * std::max(domain.dimension(), 8) > most_searched_size) return search;
  const std::vector<NodeId> logs = formula::log_terms(graph, f);
  const auto program = std::make_shared<formula::CompiledFormula>(graph, f, logs);
  const auto terms = static_cast<int>(logs.size());
  for (int term = 0; term < terms; ++term) {
    const TermPart part(program, terms, term, domain.is_bounded());
    TermSearch(graph, logs[term], part, domain, Key().child("search").child(term)).add_to(search, terms == 1);
  }
  if (domain.dimension() <= 2) add_landmarks_of_variation(graph, f, search);
  return search;
}

}  // namespace varbench
