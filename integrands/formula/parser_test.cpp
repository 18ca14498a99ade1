#include "varbench/integrands/formula/parser.hpp"

#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <random>
#include <string>
#include <thread>

#include "varbench/core/error_testing.hpp"
#include "varbench/integrands/formula/formula_testing.hpp"
#include "varbench/integrands/formula/tokens.hpp"

namespace varbench::formula {
namespace {

using testing::IsNan;

constexpr double endless = std::numeric_limits<double>::infinity();
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

bool agree(double a, double b, double tolerance) {
  return a == b || (std::isnan(a) && std::isnan(b)) ||
         (std::isfinite(b) && std::abs(a - b) <= tolerance * std::abs(b));
}

TEST(FormulaSyntax, FollowsTheUsualPrecedence) {
  const std::map<std::string, double> cases{
      {"-x1^2", -9},           {"2^3^2", 512},     {"2^-1", 0.5},      {"-2^-x1", -0.125},
      {"1 - 2 - x1", -4},      {"12 / x1 / 2", 2}, {"1 + 2 * x1", 7},  {"1 + 1 < x1", 1},
      {"1 < x1 < 2", 0},       {"2 < x1 <= 3", 1}, {"5 > x1 >= 3", 1}, {"x1 == 3 || 0 && 0", 1},
      {"x1 && 2", 1},          {"!x1", 0},         {".5e1 + 1.", 6},   {"mod(-1, x1)", 2},
      {"max(1, x1, 2)", 3},    {"ind(x1)", 1},     {"(-2)^x1", -8},    {"ln(e) + d", 2},
      {"hypot(x1, 4, 12)", 13}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(value_at(text, {3}), expected) << text;
}

TEST(FormulaSyntax, ReadsNumPyPythonAndC) {
  const double pi = std::numbers::pi;
  const std::map<std::string, double> cases{
      {"x + 10 * y + 100 * z", 532},
      {"-x**y**2", -512},
      {"x**-1", 0.5},
      {"np.exp(-x**2) * math.e**4", 1},
      {"std::sqrt(2.0f * x) * M_PI", 2 * pi},
      {"np.arcsin(1 / x) + numpy.arctan2(y, y)", 5 * pi / 12},
      {"std::numbers::pi * fabsf(-x) * powf(x, 2.f)", 8 * pi},
      {"x < np.Inf", 1},
      {"not x > y and z == 5", 1},
      {"not not x or 0", 1},
      {"x > y or y > z", 0},
      {"np.where(x > y, 1, np.maximum(y, z))", 5},
      {"np.clip(z, x, y) + np.square(y) + exp2(y)", 20},
      {"fmod(-z, y) + 10 * np.mod(-z, y)", 8},
      {"scipy.special.gammaln(y) + std::tgamma(y)", std::numbers::ln2 + 2},
      {"sum(y, 1, 2, y)", 3}};
  for (const auto& [text, expected] : cases) EXPECT_NEAR(value_at(text, {2, 3, 5}), expected, 1e-13) << text;
}

TEST(FormulaSyntax, DefinitionsNameParts) { EXPECT_EQ(value_at("a := x1 + 1; b := a * a; b - a", {3}), 12); }

TEST(FormulaSyntax, SumsAndMultipliesOverCoordinates) {
  const std::vector<double> x{2, 3, 5};
  EXPECT_EQ(value_at("sum(i, i * x[i])", x), 23);
  EXPECT_EQ(value_at("prod(k, 2, d, x[k] - x[k - 1])", x), 2);
  EXPECT_EQ(value_at("sum(i, prod(j, 1, i, x[j]))", x), 2 + 6 + 30);
  EXPECT_EQ(value_at("sum(i, sum(j, i + 1, d, x[i] * x[j]))", x), 6 + 10 + 15);
  EXPECT_EQ(value_at("sum(i, if(i > 1, x[i - 1], 100))", x), 105);
  EXPECT_EQ(value_at("prod(i, 4, 3, x[i]) + sum(i, max(x[i], 4))", x), 14);
  EXPECT_EQ(value_at("sum(i, x[i]^2)", std::vector(10'000, 0.5)), 2500);
}

TEST(FormulaSyntax, ErrorsGiveTheColumnAndTheRemedy) {
  const std::map<std::string, std::string> cases{
      {"", "column 1: a value is missing"},
      {"2 x1", "column 3: an operator is missing"},
      {"exp(-x1", "column 8: expected ')'"},
      {"x1)", "column 3: this ')' has no '('"},
      {"0,5", "write decimals as 0.5"},
      {"3x", "write a product as 3*x"},
      {"exp(x(1 - x))", "write a product as x*(...)"},
      {"xy", "write a product as x*y"},
      {"x[0]", "as we count from 1; write x1"},
      {"x1 % 2", "mod(a, b) for Python's, or fmod(a, b) for C's"},
      {"x1 // 2", "floor(a / b)"},
      {"1 if x < 1 else 0", "if(condition, yes, no)"},
      {"np.remainder(x, 2)", "column 4: NumPy and C mean different things"},
      {"np.linalg.norm(x)", "bare names"},
      {"x1 = 1", "column 4: compare with =="},
      {"1 + exq(x1)", "column 5: unknown function 'exq'; did you mean 'exp'?\n  1 + exq(x1)\n      ^"},
      {"a := 1; a := 2; a", "column 9: the name 'a' is taken"},
      {"x1 := 2; x1", "column 1: the name 'x1' is taken"},
      {"a := a; a", "column 6: unknown name 'a'"},
      {"sin x1", "sin is a function"},
      {"w", "unknown name 'w'"},
      {"z", "there is no x3, which z stands for"},
      {"x0", "there is no x0"},
      {"1 + x3", "column 5: there is no x3; use x1 to x2"},
      {"u1", "only a technique's sample may use u"},
      {"atan2(x1)", "atan2 takes 2 arguments, not 1"},
      {"x[x1]", "column 3: give a constant whole number"},
      {"sum(x1, x2)", "write sum(i, term)"},
      {"1e999", "beyond a double's range"},
      {"2 \xE2\x88\x92 x1", "column 3: this character"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { compiled(entry.first, 2); }, throws_with(entry.second)) << entry.first;
  }
  EXPECT_THAT([] { compiled("exp(-x**2)", 4); }, throws_with("write x1, or x[i]"));
  EXPECT_THAT([] { parse_constant("2 * x1"); }, throws_with("column 5: this formula must be a constant"));
}

TEST(FormulaSyntax, RefusesWhatIsPastItsLimits) {
  const auto refuses = [](const std::string& text, const std::string& message) {
    EXPECT_THAT([&] { compiled(text, 1); }, throws_with(message));
  };
  refuses(std::string(100'000, '('), "levels deep");
  refuses(std::string(100'000, '-') + "1", "levels deep");
  refuses(std::string(max_formula_length + 1, '1'), "characters");
  refuses("sum(i, 1, 1e9, sum(j, 1, 1e9, 0))", "symbols");
  refuses("sum(i, 1, 1e9, sin(i * x1))", "steps");
}

TEST(CompiledFormulas, NaNSurvivesUnlessItsBranchIsNotTaken) {
  for (const char* text : {"min(x1, 1)", "min(1, x1)", "max(x1, 1)", "max(1, x1)", "x1 < 1", "x1 >= 1",
                           "x1 == 1", "x1 != 1", "if(x1, 1, 2)", "if(x1 > 0, 1, 1)", "0 * x1", "x1^0", "1^x1",
                           "sign(x1)", "x1 || 1", "!x1", "hypot(x1, inf)", "x1 - x1", "if(0/0, 1, 2)"}) {
    EXPECT_THAT(value_at(text, {undefined}), IsNan()) << text;
  }
  EXPECT_EQ(value_at("if(x1 > 0, log(x1), 7)", {-1}), 7);
  EXPECT_EQ(value_at("if(x1 < 0, 7, sqrt(x1))", {-1}), 7);
  EXPECT_EQ(value_at("x1 > 0 && log(x1) < 1", {-1}), 0);
}

TEST(CompiledFormulas, FoldsSharesAndJoinsSteps) {
  // A sine costs 12, a division or an exponential 8, and every other step here 1.
  EXPECT_EQ(compiled("x1 * (2 * sin(pi / 3) + 1)", 1).cost(), 1);
  EXPECT_EQ(compiled("sin(x1 + x2) / sin(x2 + x1)", 2).cost(), 1 + 12 + 8);
  EXPECT_EQ(compiled("x1^8", 1).cost(), 3);
  for (const char* term : {"4 * (x[i] - 0.4)^2", "(2 * (0.4 - x[i]))^2", "(x[i] - 0.4)^2 / 0.25"}) {
    EXPECT_EQ(compiled(fmt::format("exp(-sum(i, {}))", term), 6).cost(), 6 + 1 + 8) << term;
  }
  EXPECT_EQ(value_at("sqrt(0.3^2 - x1^2)", {0.3}), 0);
  EXPECT_EQ(value_at("floor(floor(x1)^2 / 49)", {7.5}), 1);
}

TEST(CompiledFormulas, ThreadsShareOne) {
  const CompiledFormula formula = compiled("sqrt(x1 + 1) * sqrt(x1 + 1) * (x1 + 2) / (x1 + 1)", 1);
  const auto count_mistakes = [&](double x, int& mistakes) {
    Block point(1);
    std::fill_n(point[0], block_size, x);
    Column value;
    for (int round = 0; round < 20'000; ++round) {
      formula.run(block_size, {}, point, value);
      mistakes += value[round % block_size] != x + 2 ? 1 : 0;
    }
  };
  int here = 0;
  int there = 0;
  std::thread other([&] { count_mistakes(3, there); });
  count_mistakes(15, here);
  other.join();
  EXPECT_EQ(here + there, 0);
}

std::vector<double> awkward_numbers() {
  std::vector<double> numbers{undefined};
  for (const double size : {0.0,
                            5e-324,
                            1e-310,
                            2.3e-308,
                            1e-200,
                            1e-149,
                            1e-20,
                            1e-8,
                            0.25,
                            0.49999999999999994,
                            0.5,
                            1 - 1e-16,
                            1.0,
                            1 + 1e-9,
                            1.5,
                            std::numbers::pi / 2,
                            2.0,
                            2.5,
                            3.0,
                            std::numbers::pi,
                            8.0,
                            25.9,
                            27.0,
                            100 * std::numbers::pi,
                            699.0,
                            707.9,
                            709.5,
                            710.2,
                            740.0,
                            747.0,
                            99999.0,
                            1e10,
                            4503599627370497.0,
                            1e149,
                            1e200,
                            1.7e308,
                            endless}) {
    numbers.insert(numbers.end(), {size, -size});
  }
  return numbers;
}

// `fold` is <cmath>, and a compiled formula takes the vector path.
TEST(FormulaFunctions, AgreeWithTheStandardLibraryEverywhere) {
  std::vector<Operation> operations(functions().begin(), functions().end());
  operations.push_back(op::power);
  const std::vector<double> awkward = awkward_numbers();
  std::mt19937_64 random(1);
  std::vector<Arguments> cases;
  for (const double a : awkward) {
    for (const double b : awkward) cases.push_back({a, b});
  }
  const auto any_size = [&] {
    return std::ldexp(random() * 0x1p-63 - 1, static_cast<int>(random() % 16) - 5);
  };
  while (cases.size() < 40 * block_size) cases.push_back({any_size(), any_size()});

  Block columns(3);
  for (const Operation& operation : operations) {
    // A power passes through exp(t), whose relative error is |t| roundings.
    const double tolerance = operation.name == "^" ? 3e-13 : 1e-14;
    Graph graph;
    const NodeId root = graph.apply(operation, {graph.input({.column = 0}), graph.input({.column = 1})});
    const CompiledFormula formula(graph, root);
    int reported = 0;
    for (std::size_t first = 0; first < cases.size(); first += block_size) {
      for (int i = 0; i < block_size; ++i) {
        for (int k = 0; k < 2; ++k) columns[k][i] = cases[first + i][k];
      }
      formula.run(block_size, {}, columns, columns[2]);
      for (int i = 0; i < block_size && reported < 3; ++i) {
        const double expected = operation.fold(cases[first + i]);
        const bool same_sign = std::isnan(expected) || std::signbit(columns[2][i]) == std::signbit(expected);
        if (same_sign &&
            (agree(columns[2][i], expected, tolerance) || std::abs(columns[2][i] - expected) < 1e-320))
          continue;
        ++reported;
        ADD_FAILURE() << fmt::format("{}({}, {}) is {}, not {}", operation.name, columns[0][i], columns[1][i],
                                     columns[2][i], expected);
      }
    }
  }
}

TEST(FormulaFunctions, ModIsExactAndHasTheSignOfItsDivisor) {
  std::vector<double> numbers = awkward_numbers();
  for (int k = 1; k < 100; k += 7) numbers.insert(numbers.end(), {k / 10.0, -k / 10.0});
  const CompiledFormula formula = compiled("mod(x1, x2)", 2);
  Block x(2);
  for (const double a : numbers) {
    for (const double b : numbers) {
      double expected = std::fmod(a, b);
      if (expected != 0 && (expected < 0) != (b < 0)) expected += b;
      x[0][0] = a;
      x[1][0] = b;
      Column value;
      formula.run(1, {}, x, value);
      ASSERT_PRED3(agree, value[0], expected, 0) << a << " " << b;
      ASSERT_TRUE(std::isnan(expected) || std::signbit(value[0]) == std::signbit(b)) << a << " " << b;
    }
  }
  for (int k = 0; k < 100; ++k) EXPECT_GE(value_at("mod(floor(100 * x1) / 10, 0.1)", {(k + 0.5) / 100}), 0);
}

TEST(FormulaFunctions, PaddingDoesNotChangeAResult) {
  const CompiledFormula formula = compiled("sin(x1) + tan(x1)", 1);
  Block point(1);
  Column calm;
  Column wild;
  for (int step = 0; step < 1000; ++step) {
    std::fill_n(point[0], block_padding, step * 0.01);
    formula.run(1, {}, point, calm);
    std::fill_n(point[0] + 1, block_padding - 1, 9999.0);
    formula.run(1, {}, point, wild);
    ASSERT_EQ(calm[0], wild[0]) << point[0][0];
  }
}

/// A random expression: its text with no needless parentheses, and its value by plain arithmetic.
struct RandomExpression {
  enum Tightness { comparison, sum, product, sign, power, atom };

  std::string text;
  double value;
  Tightness tightness = atom;

  std::string within(int context) const { return tightness < context ? "(" + text + ")" : text; }
};

class ExpressionMaker {
 public:
  explicit ExpressionMaker(std::uint64_t seed) : random_(seed), point_{eighths(), eighths(), eighths()} {}

  const std::vector<double>& point() const { return point_; }
  /// Whether every step was exact, so that no order of evaluation could give another value.
  bool exact() const { return exact_; }

  RandomExpression make(int depth) {
    RandomExpression made = depth == 0 || random_() % 8 == 0 ? leaf() : branch(depth - 1);
    exact_ = exact_ && (std::isnan(made.value) ||
                        (std::abs(made.value) < 0x1p12 && std::fmod(made.value, 0x1p-12) == 0));
    return made;
  }

 private:
  using Made = RandomExpression;

  double eighths() { return static_cast<double>(random_() % 33) / 8 - 2; }

  Made leaf() {
    const std::size_t axis = random_() % 5;
    if (axis < point_.size()) return {fmt::format("x{}", axis + 1), point_[axis]};
    const double number = std::abs(eighths());
    return {fmt::format("{}", number), number};
  }

  Made branch(int depth) {
    const Made a = make(depth);
    const Made b = random_() % 6 == 0 ? a : make(depth);
    const auto infix = [&](const char* symbol, Made::Tightness tightness, double value) -> Made {
      const int left = std::max<int>(tightness, Made::sum);
      return {a.within(left) + symbol + b.within(tightness + 1), value, tightness};
    };
    const auto unless_nan = [&](double value) { return std::isnan(a.value + b.value) ? undefined : value; };
    switch (random_() % 14) {
      case 0:
      case 1:
        return infix(" + ", Made::sum, a.value + b.value);
      case 2:
      case 3:
        return infix(" - ", Made::sum, a.value - b.value);
      case 4:
      case 5:
        return infix("*", Made::product, a.value * b.value);
      case 6:
        return {a.within(Made::product) + "/4", a.value / 4, Made::product};
      case 7:
        return {"-" + a.within(Made::sign), -a.value, Made::sign};
      case 8:
        return {a.within(Made::atom) + "^2", a.value * a.value, Made::power};
      case 9:
        return {a.within(Made::atom) + "^3", a.value * a.value * a.value, Made::power};
      case 10:
        return infix(" >= ", Made::comparison, unless_nan(a.value >= b.value ? 1 : 0));
      case 11:
        return {fmt::format("min({}, {})", a.text, b.text), unless_nan(std::min(a.value, b.value))};
      case 12:
        return {fmt::format("floor(sqrt({}))", a.text), std::floor(std::sqrt(a.value))};
      default:
        const Made c = make(depth);
        return {fmt::format("if({}, {}, {})", a.text, b.text, c.text), std::isnan(a.value) ? undefined
                                                                       : a.value != 0      ? b.value
                                                                                           : c.value};
    }
  }

  std::mt19937_64 random_;
  std::vector<double> point_;
  bool exact_ = true;
};

TEST(FormulaProperties, RandomTreesKeepTheirValueWhenPrintedParsedAndCompiled) {
  int compared = 0;
  for (std::uint64_t seed = 0; seed < 10'000; ++seed) {
    ExpressionMaker maker(seed);
    const RandomExpression expression = maker.make(1 + seed % 5);
    if (!maker.exact()) continue;
    ++compared;
    ASSERT_PRED3(agree, value_at(expression.text, maker.point()), expression.value, 0) << expression.text;

    Graph graph;
    const Scope constants{.dimension = 3, .x = [&](int axis) { return graph.constant(maker.point()[axis]); }};
    const double folded = graph.constant_value(parse(expression.text, constants, graph)).value();
    ASSERT_PRED3(agree, folded, expression.value, 0) << expression.text;
  }
  EXPECT_GT(compared, 7000);
}

}  // namespace
}  // namespace varbench::formula
