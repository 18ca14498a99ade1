#include <cmath>
#include <mutex>
#include <numbers>

#include <fmt/ranges.h>

#include "varbench/core/key.hpp"
#include "varbench/core/parallel.hpp"
#include "varbench/estimators/registries.hpp"
#include "varbench/integrands/formula/formula_integrand.hpp"
#include "varbench/tools/calibration/calibration.hpp"

namespace varbench {
namespace {

using std::numbers::pi;

constexpr int kinds = 10;

/// A formula and its integral, from a closed form.
struct Known {
  std::string text;
  double integral = 1;
};

Known operator+(const Known& a, const Known& b) {
  return {fmt::format("({} + {})", a.text, b.text), a.integral + b.integral};
}
/// The factors must share no coordinate.
Known operator*(const Known& a, const Known& b) {
  return {fmt::format("({}) * ({})", a.text, b.text), a.integral * b.integral};
}
Known constant_factor(double value) { return {fmt::format("{}", value), value}; }

/// Makes one integrand from a seed.
class FormulaMaker {
 public:
  explicit FormulaMaker(int seed) : key_(Key(seed).child("formula")), dimension_(1 + seed / kinds % 10) {
    switch (seed % kinds) {
      case 0:
        f_ = on_background(cube_peak());
        break;
      case 1:
        f_ = on_background(pick(3) == 0 ? small_ball() : small_box());
        break;
      case 2:
        f_ = on_background(two_peaks());
        break;
      case 3:
        f_ = far_modes();
        break;
      case 4:
        f_ = tails();
        break;
      case 5:
        f_ = overflowing();
        break;
      case 6:
        f_ = on_background(curved_ridge());
        break;
      case 7:
        f_ = on_background(shell());
        break;
      case 8:
        f_ = banana();
        break;
      default:
        f_ = on_background(cancelling());
    }
    is_staged_ = pick(4) == 0;
  }

  double integral() const { return f_.integral; }

  Integrand integrand() const {
    const Value f = is_staged_ ? Value::List{"2 + tanh(x1)", f_.text + " / (2 + tanh(x1))"} : Value(f_.text);
    const Value entry =
        Value::Object{{"name", "f"}, {"dimension", dimension_}, {"domain", domain_}, {"f", f}};
    return read_formula_integrands(entry).at(0).integrand;
  }

  std::string description() const {
    return fmt::format("{} on {}^{}", f_.text, to_text(domain_), dimension_);
  }

 private:
  double between(double low, double high) { return std::lerp(low, high, key_.child(draws_++).uniform()); }
  double power_of_ten(double low, double high) { return std::pow(10, between(low, high)); }
  int pick(int choices) { return static_cast<int>(between(0, choices)); }

  /// The product of `factor(x)` over the axes, where x is such as "x1".
  template <class Factor>
  Known product(Factor factor) {
    Known all = factor("x1");
    for (int axis = 2; axis <= dimension_; ++axis) all = all * factor(fmt::format("x{}", axis));
    return all;
  }

  /// Scaled to an integral from 0.03 to 3.
  Known with_some_mass(const Known& shape) {
    return constant_factor(power_of_ten(-1.5, 0.5) / shape.integral) * shape;
  }

  Known on_background(const Known& part) {
    const std::array<Known, 4> backgrounds{
        {{"0", 0},
         {"1", 1},
         {"2 * x1", 1},
         {"exp(-sum(i, x[i]) / d)", std::pow(-dimension_ * std::expm1(-1.0 / dimension_), dimension_)}}};
    return backgrounds[pick(4)] + part;
  }

  /// A Gaussian whose widths differ by a factor of up to 4, cut to the bounds.
  template <class Centre>
  Known gaussian(Centre centre, double scale, double low, double high) {
    std::vector<std::string> squares(dimension_);
    double integral = 1;
    for (int axis = 0; axis < dimension_; ++axis) {
      const double middle = centre();
      const double width = scale * power_of_ten(-0.3, 0.3);
      squares[axis] = fmt::format("((x{} - {}) / {})^2", axis + 1, middle, width);
      integral *=
          width * std::sqrt(pi) / 2 * (std::erf((high - middle) / width) - std::erf((low - middle) / width));
    }
    return with_some_mass({fmt::format("exp(-({}))", fmt::join(squares, " + ")), integral});
  }

  Known cube_peak() {
    const double scale = power_of_ten(-7, -0.5);
    if (pick(3) > 0) return gaussian([&] { return between(0, 1); }, scale, 0, 1);
    return with_some_mass(product([&](const std::string& x) -> Known {
      const double middle = between(0, 1);
      if (dimension_ % 2 == 0) {
        return {fmt::format("1 / (1 + (({} - {}) / {})^2)", x, middle, scale),
                scale * (std::atan((1 - middle) / scale) + std::atan(middle / scale))};
      }
      return {fmt::format("exp(-abs({} - {}) / {})", x, middle, scale),
              -scale * (std::expm1(-middle / scale) + std::expm1((middle - 1) / scale))};
    }));
  }

  Known small_box() {
    const double scale = power_of_ten(-8, -0.7);
    return with_some_mass(product([&](const std::string& x) -> Known {
      const double low = between(0, 0.6);
      const double high = low + scale * power_of_ten(-0.3, 0.3);
      return {fmt::format("{} < {} < {}", low, x, high), high - low};
    }));
  }

  /// Their heights may differ by any factor. They are two terms, or one, or the lighter is subtracted.
  Known two_peaks() {
    const Known first = cube_peak();
    const Known second = pick(2) == 0 ? cube_peak() : small_box();
    const Known both = first + second;
    const std::array<Known, 4> ways{
        {both,
         {"abs" + both.text, both.integral},
         {"exp(log" + both.text + ")", both.integral},
         first + constant_factor(-between(0.1, 0.9) * first.integral / second.integral) * second}};
    return ways[pick(4)];
  }

  Known small_ball() {
    const double radius = power_of_ten(-6, -0.7);
    const double middle = between(0.2, 0.7);
    return with_some_mass({fmt::format("sum(i, (x[i] - {} - i / 100)^2) < {}^2", middle, radius),
                           std::pow(std::sqrt(pi) * radius, dimension_) / std::tgamma(dimension_ / 2.0 + 1)});
  }

  Known far_mode(double low) {
    const double distance = power_of_ten(0.5, 5);
    return gaussian([&] { return distance * between(low < 0 ? -1 : 0, 1); }, power_of_ten(-1, 2), low,
                    HUGE_VAL);
  }

  Known far_modes() {
    domain_ = Value::List{"-inf", "inf"};
    const Known near{"exp(-sum(i, x[i]^2) / 2) / (2 * pi)^(d / 2)"};
    const Known far = far_mode(-HUGE_VAL);
    return pick(4) == 0 ? far : pick(2) == 0 ? near + far : near + far + far_mode(-HUGE_VAL);
  }

  Known tails() {
    domain_ = Value::List{0, "inf"};
    const double scale = power_of_ten(-2, 3);
    return product([&](const std::string& x) -> Known {
      const double power = between(1.8, 5);
      if (pick(3) == 0) return {fmt::format("exp(-{} / {})", x, scale), scale};
      return {fmt::format("(1 + {} / {})^-{}", x, scale, power), scale / (power - 1)};
    });
  }

  /// Each factor is infinity times 0, or infinity over infinity, far out.
  Known overflowing() {
    const bool whole_line = pick(2) == 0;
    domain_ = Value::List{whole_line ? "-inf" : "0", "inf"};
    const Known smooth = product([&](const std::string& x) -> Known {
      const double a = between(0.2, 1.5);
      const int shape = 22 + pick(10);
      const std::array<Known, 6> factors{
          {{fmt::format("exp({1} * {0}) * exp(-{0}^2 / 2) / sqrt(2 * pi)", x, a), std::exp(a * a / 2)},
           {fmt::format("exp({0}) / (1 + exp({0}))^2", x), 1},
           {fmt::format("cosh({1} * {0}) / cosh(2 * {0})", x, a), pi / 2 / std::cos(pi * a / 4)},
           {fmt::format("{0}^4 * exp({0}) / expm1({0})^2", x), 4 * std::pow(pi, 4) / 15},
           {fmt::format("{0}^{1} * exp(-8 * {0}) * 8^{2} / gamma({2})", x, shape - 1, shape), 1},
           {fmt::format("{0} * cosh({0}) / sinh({0})^2 * {0}", x), pi * pi / 2}}};
      return factors[pick(3) + (whole_line ? 0 : 3)];
    });
    return pick(3) > 0 ? smooth
                       : smooth + constant_factor(smooth.integral) * far_mode(whole_line ? -HUGE_VAL : 0);
  }

  /// A sheet that winds through the cube, and stays over 8 widths from its faces.
  Known curved_ridge() {
    dimension_ = std::max(dimension_, 2);
    const double width = power_of_ten(-6, -1.7);
    const int across = 1 + pick(dimension_);
    const std::string along = fmt::format("sum(i, if(i == {}, 0, x[i])) / sqrt(d - 1)", across);
    const std::array numbers{between(0.4, 0.6), between(0.05, 0.2), between(1, 12)};
    const std::string offset =
        fmt::format("(x{} - {} - {} * sin({} * {}))", across, numbers[0], numbers[1], numbers[2], along);
    return with_some_mass(
        pick(3) == 0 ? Known{fmt::format("abs{} < {}", offset, width), 2 * width}
                     : Known{fmt::format("exp(-({} / {})^2)", offset, width), width * std::sqrt(pi)});
  }

  /// A ring in two dimensions. The integral is the sphere's area times a moment of a normal distribution.
  Known shell() {
    dimension_ = std::max(dimension_, 2);
    const double radius = power_of_ten(-2, -0.7);
    const double width = radius * power_of_ten(-4, -1);
    std::array moments{1.0, radius};
    for (int k = 2; k < dimension_; ++k)
      moments = {moments[1], radius * moments[1] + (k - 1) * width * width / 2 * moments[0]};
    const double area = 2 * std::pow(pi, dimension_ / 2.0) / std::tgamma(dimension_ / 2.0);
    return with_some_mass({fmt::format("exp(-((sqrt(sum(i, (x[i] - {} - i / 100)^2)) - {}) / {})^2)",
                                       between(0.4, 0.5), radius, width),
                           area * moments[1] * width * std::sqrt(pi)});
  }

  /// A Gaussian under a shear, which keeps volumes.
  Known banana() {
    dimension_ = std::max(dimension_, 2);
    domain_ = Value::List{"-inf", "inf"};
    const double length = power_of_ten(-0.5, 1);
    const double width = power_of_ten(-4, 0);
    const double bend = power_of_ten(-1, 0.5) / length;
    const Known bent = with_some_mass({fmt::format("exp(-((x1 - {0}) / {1})^2 - ((x2 - {2} * (x1 - {0})^2) / "
                                                   "{3})^2 - sum(i, if(i > 2, x[i]^2, 0)))",
                                                   between(-5, 5), length, bend, width),
                                       length * width * std::pow(pi, dimension_ / 2.0)});
    return pick(2) == 0 ? bent : bent + Known{"exp(-sum(i, x[i]^2) / 2) / (2 * pi)^(d / 2)"};
  }

  /// A Gaussian whose squares are multiplied out, so that its interval bounds are loose: alone, as a mirrored
  /// pair, sheared, inside a function, or between two large terms of opposite sign. Its constants are exact
  /// in binary.
  Known cancelling() {
    const double width = power_of_ten(-4, -1.8);
    const int variant = pick(5);
    std::vector<std::string> squares;
    for (int axis = 1; axis <= dimension_; ++axis) {
      const double centre = (160 + pick(192)) / 1024.0;
      const std::string x = variant == 1 && axis == 1       ? "abs(x1 - 0.5)"
                            : variant == 2 && axis % 2 == 0 ? fmt::format("(x{} - x{} / 2)", axis, axis - 1)
                                                            : fmt::format("x{}", axis);
      squares.push_back(fmt::format("{0}^2 - {1} * {0} + {2}", x, 2 * centre, centre * centre));
    }
    const Known mode = with_some_mass({fmt::format("exp(-({}) / {}^2)", fmt::join(squares, " + "), width),
                                       (variant == 1 ? 2 : 1) * std::pow(width * std::sqrt(pi), dimension_)});
    const std::array<std::string, 3> around{"abs(-1 - ", "sqrt((1 + ", "exp(log(1 + "};
    const std::array<std::string, 3> closing{")", ")^2)", "))"};
    if (const int k = pick(3); variant == 4) return {around[k] + mode.text + closing[k], 1 + mode.integral};
    return variant == 3
               ? Known{"100 * cosh(x1)^2 + " + mode.text + " - 100 * sinh(x1)^2 - 100", mode.integral}
               : mode;
  }

  Key key_;
  std::uint64_t draws_ = 0;
  int dimension_;
  Value domain_ = Value::List{0, 1};
  Known f_;
  bool is_staged_ = false;
};

/// Copies of an integrand share its search, which takes most of the time.
CellResult plain_cell(Integrand integrand, const std::optional<Reference>& exact, int seed) {
  integrand.reference = exact;
  Registries registries = built_in_registries();
  registries.integrands.add({.name = "f", .make = [&](const Options&) { return integrand; }});
  const Value::Object suite{{"samples", Value::List{64, 1024}},
                            {"replicates", 64},
                            {"estimators", "plain"},
                            {"samplers", "independent"},
                            {"integrands", "f"}};
  return run_with_seed({"formula", suite}, registries, seed).cells.at(0);
}

}  // namespace

bool calibrate_formulas(int runs) {
  // A cell that rules out this much bias has resolved its integrand.
  constexpr double resolved_bias = 0.05;
  Frequency given, off, precise, accused, caught;
  std::mutex mutex;
  for_each_in_parallel(runs, [&](std::size_t run, int /*worker*/) {
    const auto seed = static_cast<int>(run);
    const FormulaMaker formula(seed);
    const Integrand integrand = formula.integrand();
    const double exact = formula.integral();
    const CellResult cell = plain_cell(integrand, {}, seed);
    const CellResult honest = plain_cell(integrand, Reference{exact}, seed);
    std::optional<CellResult> wrong;
    if (honest.bias_ruled_out.value_or(1) < resolved_bias)
      wrong = plain_cell(integrand, Reference{exact * (seed / kinds % 2 == 0 ? 1.2 : 0.8)}, seed);

    const std::scoped_lock lock(mutex);
    const auto note = [&](Frequency& frequency, bool happened, bool is_wanted, const std::string& what) {
      frequency.add(happened);
      if (happened != is_wanted) fmt::print("     formula {} {}: {}\n", seed, what, formula.description());
    };
    note(given, cell.reference.has_value(), true, "has no reference");
    if (cell.reference) {
      const auto [value, error, absolute] = *cell.reference;
      // The closed forms are rounded too.
      note(off, std::abs(value - exact) > error + 1e-14 * exact, false,
           fmt::format("is {}, not {} +- {}", exact, value, error));
      precise.add(error < 0.01 * exact);
    }
    note(accused, is_finding(honest) || is_finding(cell), false, "is called biased, or fails");
    if (wrong) note(caught, wrong->verdict == Verdict::biased, true, "passes with a wrong value");
  });
  bool fine = off.show("references of random formulas off by more than their error", 0, 0.001);
  fine &= given.show("random formulas that get a reference", 0.95, 1);
  fine &= precise.show("of those references have an error under 1%", 0.8, 1);
  fine &= accused.show("random formulas whose plain cell is called biased, or fails", 0, 0);
  fine &= caught.show("that sampling resolves are called biased with `exact` 20% off", 0.95, 1);
  return fine;
}

}  // namespace varbench
