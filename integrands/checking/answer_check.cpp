#include "varbench/integrands/checking/answer_check.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "varbench/integrands/checking/technique_check.hpp"
#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"

namespace varbench {
namespace {

constexpr int most_answers = 1 << 16;
/// A pdf or a weight is the result of this many roundings, each of the tolerance.
constexpr double roundings_in_answer = 32;
/// A few nudges of a point see only part of the noise in code that cancels digits, so their effect is
/// widened.
constexpr double leeway_factor = 4;
/// A normal error exceeds this many standard errors once in 500 million times.
constexpr double sure_standard_errors = 6;
/// With more different points than this, a delta lobe is a curve, and no one point has a chance to be tested.
constexpr std::size_t most_delta_lobes = 64;

/// The mean over all samples of a number that is 0 for those that add none.
struct AnswerMean {
  const double& count;
  double sum = 0;
  double squares = 0;

  void add(double term) {
    sum += term;
    squares += term * term;
  }
  double value() const { return sum / count; }
  double error() const { return std::sqrt(std::max(0.0, squares - sum * value())) / count; }
};

/// How far a routine's numbers are from what they should be, beyond what rounding explains.
struct Disagreement {
  double total = 0;
  double worst = 0;
  std::vector<double> x;
  double given = 0;
  double expected = 0;

  void add(double excess, ConstColumns points, int i, double given_here, double expected_here) {
    if (!(excess > 0)) return;
    total += excess;
    if (excess > worst) *this = {total, excess, point_of(points, i), given_here, expected_here};
  }
};

struct DeltaLobe {
  std::vector<double> x;
  double chance = 0;
  double count = 0;
  double weight = 0;
};

/// Writes a point of `float` code with the digits that it has.
std::string sampled_point_text(std::span<const double> x) {
  const std::vector<float> narrow(x.begin(), x.end());
  return std::ranges::equal(narrow, x) ? fmt::format("({})", fmt::join(narrow, ", ")) : point_text(x);
}

/// The logarithm of one over Chernoff's bound on the probability of a frequency, given its chance.
double surprise_of_frequency(double frequency, double chance, double count) {
  const auto term = [](double found, double due) { return found > 0 ? found * std::log(found / due) : 0; };
  return count * (term(frequency, chance) + term(1 - frequency, 1 - chance));
}

class AnswerExaminer {
 public:
  AnswerExaminer(const Integrand& integrand, const Technique& technique, Key key, double tolerance,
                 double evaluations)
      : integrand_(integrand),
        stage_(integrand.stages.front()),
        technique_(technique),
        tolerance_(tolerance),
        x_(stage_.domain.coordinates()),
        nudged_(x_.size()) {
    const int most_for_a_block = (1 + 2 * x_.size()) * block_size;
    for_trial_blocks(technique.uniforms, most_answers, scattered(key), [&](ConstColumns u) {
      if (evaluations_ + most_for_a_block <= evaluations) examine_block(u);
    });
  }

  std::optional<std::string> fault() const {
    if (answers_ == 0) return {};
    const std::string means = fmt::format(
        "its weights average {:.5g} +- {:.1g}, and f / pdf(x) averages {:.5g}", smooth_weight_.value(),
        smooth_weight_.error(), smooth_weight_.value() - surplus_.value());
    const bool means_differ =
        std::abs(surplus_.value()) > sure_standard_errors * surplus_.error() + rounding() * size_.value();
    const std::string effect = means_differ ? ": " + means : "";
    // A fault must show in the total, since ill-conditioned code is far off at a few points by rounding
    // alone.
    if (pdfs_.total > rounding() * answers_) {
      return fmt::format(
          "the pdf that it returns is not pdf(x), worst at x = {}, with {:.6g} against {:.6g}{}; make "
          "them agree, or if they are one formula, look for digits that cancel in it",
          sampled_point_text(pdfs_.x), pdfs_.given, pdfs_.expected, effect);
    }
    if (weights_.total > rounding() * size_.sum) {
      return fmt::format(
          "its weight is not f / pdf, worst at x = {}, with {:.6g} against {:.6g}{}; make them agree",
          sampled_point_text(weights_.x), weights_.given, weights_.expected, effect);
    }
    if (means_differ) return means + "; look for digits that cancel in f or the pdf";
    if (lobes_.size() > most_delta_lobes) return {};
    if (auto wrong_chance = fault_of_chances()) return wrong_chance;
    return fault_of_delta_weights();
  }

 private:
  double rounding() const { return roundings_in_answer * tolerance_; }

  void examine_block(ConstColumns u) {
    technique_.warp->sample_with_weights(block_size, u, x_, {given_pdf_, weight_, delta_chance_});
    evaluate(x_, pdf_, f_);
    has_leeway_ = false;
    answers_ += block_size;
    for (int i = 0; i < block_size; ++i) {
      // A number that is not finite fails the cells, which name the point.
      if (given_pdf_[i] == 0 || !std::isfinite(weight_[i] * given_pdf_[i])) continue;
      all_weight_.add(weight_[i]);
      delta_chance_[i] != 0 ? note_delta(i) : compare(i);
    }
  }

  void evaluate(ConstColumns x, double* pdf, double* f) {
    evaluations_ += block_size;
    technique_.warp->pdf(block_size, {}, x, pdf);
    stage_.function->evaluate(block_size, {}, x, {.added = f});
  }

  void compare(int i) {
    const auto excess = [&](double given, double expected, const Column& leeway) {
      if (!std::isfinite(expected)) return HUGE_VAL;
      const double gap = std::abs(given - expected) - rounding() * std::abs(expected);
      if (gap > 0) find_leeway();
      return gap > 0 ? gap - leeway_factor * leeway.values[i] : 0;
    };
    const double pdf = given_pdf_[i];
    const double weight = weight_[i];
    pdfs_.add(excess(pdf, pdf_[i], pdf_leeway_) / std::max(std::abs(pdf), pdf_[i]), x_, i, pdf, pdf_[i]);
    weights_.add(excess(weight * pdf, f_[i], f_leeway_) / pdf, x_, i, weight, f_[i] / pdf);
    smooth_weight_.add(weight);
    size_.add(std::abs(weight));
    if (const double due = f_[i] / pdf_[i]; std::isfinite(due)) surplus_.add(weight - due);
  }

  /// Finds how far f and the pdf move when a point does so by the tolerance, along one axis at a time.
  void find_leeway() {
    if (std::exchange(has_leeway_, true)) return;
    pdf_leeway_ = f_leeway_ = {};
    const Domain& domain = stage_.domain;
    for (int axis = 0; axis < x_.size(); ++axis) {
      const bool stays_up = axis == 2 && domain.shape == Domain::Shape::hemisphere;
      const auto [low, high] = domain.is_box() ? domain.bounds[axis] : Bounds{stays_up ? 0.0 : -1.0, 1};
      const double magnitude = std::isfinite(high - low) ? (high - low) / 2 : 0;
      for (const double step : {-tolerance_, tolerance_}) {
        nudged_ = x_;
        for (double& x : std::span(nudged_[axis], block_size)) {
          x = std::clamp(x + step * std::max(std::abs(x), magnitude), low, high);
        }
        Column pdf;
        Column f;
        evaluate(nudged_, pdf, f);
        for (int i = 0; i < block_size; ++i) {
          pdf_leeway_[i] = std::fmax(pdf_leeway_[i], std::abs(pdf[i] - pdf_[i]));
          f_leeway_[i] = std::fmax(f_leeway_[i], std::abs(f[i] - f_[i]));
        }
      }
    }
  }

  void note_delta(int i) {
    const double chance = delta_chance_[i];
    if (std::isnan(chance) || lobes_.size() > most_delta_lobes) return;
    const auto is_same = [&](const DeltaLobe& lobe) {
      int axis = 0;
      return lobe.chance == chance &&
             std::ranges::all_of(lobe.x, [&](double x) { return x == x_[axis++][i]; });
    };
    auto lobe = std::ranges::find_if(lobes_, is_same);
    if (lobe == lobes_.end()) lobe = lobes_.insert(lobe, {point_of(x_, i), chance});
    ++lobe->count;
    lobe->weight += weight_[i];
  }

  std::optional<std::string> fault_of_chances() const {
    for (const DeltaLobe& lobe : lobes_) {
      const double frequency = lobe.count / answers_;
      const auto fits = [&](double chance) {
        return chance > 0 && chance <= 1 + rounding() &&
               surprise_of_frequency(frequency, std::min(chance, 1 - rounding()), answers_) <
                   sure_standard_errors * sure_standard_errors / 2;
      };
      // Several lobes may have one direction and one chance, as those of three wavelengths have head-on.
      if (fits(std::max(1.0, std::round(frequency / lobe.chance)) * lobe.chance)) continue;
      return fmt::format(
          "it picks the delta lobe at x = {} with a chance of about {:.3g}, but returns a pdf of {:.6g}; "
          "return that chance, and divide the weight by it",
          sampled_point_text(lobe.x), frequency, lobe.chance);
    }
    return {};
  }

  /// Nothing but the true value tells a delta lobe's weight, and it names the fault only if dividing by the
  /// chance, for one lobe or for all, is just what closes the gap.
  std::optional<std::string> fault_of_delta_weights() const {
    if (!integrand_.reference || !technique_.covers) return {};
    const double exact = integrand_.reference->value;
    const double allowed = sure_standard_errors * all_weight_.error() + rounding() * std::abs(exact);
    const auto mends = [&](std::span<const DeltaLobe> lobes) {
      double mended = all_weight_.value();
      double error = 0;
      for (const DeltaLobe& lobe : lobes) {
        const double gain = lobe.weight / answers_ * (1 / lobe.chance - 1);
        mended += gain;
        error += std::abs(gain) / std::sqrt(lobe.count);
      }
      const double noise = allowed + sure_standard_errors * error;
      return std::abs(all_weight_.value() - exact) > 2 * noise && std::abs(mended - exact) <= noise;
    };
    const auto one = std::ranges::find_if(lobes_, [&](const DeltaLobe& lobe) { return mends({&lobe, 1}); });
    if (one == lobes_.end() && (lobes_.empty() || !mends(lobes_))) return {};
    const DeltaLobe& lobe = one != lobes_.end() ? *one : lobes_.front();
    return fmt::format(
        "its weights average {:.5g} against an exact value of {:.5g}, as that of the delta lobe at x = "
        "{} leaves out its chance of {:.6g}; divide the weight by it",
        all_weight_.value(), exact, sampled_point_text(lobe.x), lobe.chance);
  }

  Column given_pdf_, weight_, delta_chance_, pdf_, f_, pdf_leeway_, f_leeway_;
  const Integrand& integrand_;
  const Stage& stage_;
  const Technique& technique_;
  double tolerance_;
  Block x_, nudged_;
  bool has_leeway_ = false;
  Disagreement pdfs_, weights_;
  double answers_ = 0;
  double evaluations_ = 0;
  AnswerMean all_weight_{answers_};
  /// Over the samples that are not from delta lobes: the weight, its size, and its surplus over f / pdf(x).
  AnswerMean smooth_weight_{answers_}, size_{answers_}, surplus_{answers_};
  std::vector<DeltaLobe> lobes_;
};

}  // namespace

std::optional<std::string> fault_of_answers(const Integrand& integrand, const Technique& technique, Key key,
                                            double evaluations) {
  if (!technique.warp->gives_weights()) return {};
  const double tolerance = std::max(TechniqueCheckSettings().tolerance, integrand.bias_tolerance.value_or(0));
  return AnswerExaminer(integrand, technique, key, tolerance, evaluations).fault();
}

}  // namespace varbench
