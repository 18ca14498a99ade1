#include <random>

#include "varbench/api/cpp/user_testing.hpp"

namespace {

/// It has no public members, and no size.
class Spectrum {
 public:
  explicit Spectrum(float value = 0) : values_{value, 2 * value} {}
  float operator[](int i) const { return values_[i]; }
  float& operator[](int i) { return values_[i]; }

 private:
  std::array<float, 2> values_;
};

struct Point2 {
  Point2(double across, double up) : x(across), y(up) {}
  double x, y;
};

}  // namespace

template <>
inline constexpr int varbench::components<Spectrum> = 2;

namespace varbench {
namespace {

double just_x(double x) { return x; }

TEST(Registration, MistakesWaitForTheCheck) {
  const auto expect_mistake = [](const std::string& message, auto add) {
    Catalog catalog = built_ins();
    add(catalog);
    EXPECT_THAT([&] { catalog.check(); }, throws_with(message));
  };
  const std::vector<std::pair<std::string, IntegrandSpec>> integrands{
      {"'disk' exists already", {.name = "disk", .domain = {{0, 1}}}},
      {"the name is empty", {.name = "", .domain = {{0, 1}}}},
      {"lower bound first", {.name = "f", .domain = {{1, 0}}}},
      {"has 0 axes", {.name = "f", .domain = Domain::cube(-1)}},
      {"give a finite value", {.name = "f", .domain = {{0, 1}}, .exact = NAN}},
      {"exact has 2 numbers", {.name = "f", .domain = {{0, 1}}, .exact = {1, 2}}},
      {"'samples' is taken", {.name = "f", .domain = {{0, 1}}, .options = {{"samples", 1}}}},
      {"'a' is taken", {.name = "f", .domain = {{0, 1}}, .options = {{"a", 1}, {"a", 2}}}},
      {"has 2 channels", {.name = "f", .domain = {{0, 1}}, .channels = {"a", "b"}}},
      {"bias_tolerance is -1", {.name = "f", .domain = {{0, 1}}, .bias_tolerance = -1}}};
  for (const auto& entry : integrands) {
    expect_mistake(entry.first, [&](Catalog& catalog) { catalog.add_integrand(entry.second, just_x); });
  }
  expect_mistake("'exponential'", [](Catalog& catalog) {
    catalog.add_technique({.name = "t", .integrand = "exponental"}, just_x, just_x);
  });
  expect_mistake("that name is taken", [](Catalog& catalog) {
    for (int i = 0; i < 2; ++i) catalog.add_technique({.name = "t", .integrand = "decay"}, just_x, just_x);
  });
  expect_mistake("names no integrand", [](Catalog& catalog) {
    catalog.add_estimator({.name = "box"}, [](std::uint64_t, std::uint64_t) { return 1.0; });
  });
  expect_mistake("'plain' exists already", [](Catalog& catalog) {
    catalog.add_simulation({.name = "plain"}, [](Random&) { return 1.0; });
  });
  expect_mistake("'sobol' exists already", [](Catalog& catalog) {
    catalog.add_sampler({.name = "sobol"}, [](Coordinate) { return 0.5; });
  });
}

TEST(Registration, OptionsAreSweptAndChecked) {
  Catalog catalog = built_ins();
  // Before its integrand, and with a reference to the factory's argument.
  catalog.add_technique(
      {.name = "power", .integrand = "mine", .options = {{"guess", 1}}},
      [](const Options& options) {
        return [&](double u) { return std::pow(u, 1 / (options.number("guess") + 1)); };
      },
      [](const Options& options) {
        return [k = options.number("guess")](auto x) { return (k + 1) * pow(x[0], k); };
      });
  catalog.add_integrand(
      {.name = "mine",
       .domain = {{0, 1}},
       .exact = [](const Options& options) { return 1 / (options.number("k") + 1); },
       .options = {{"k", 1}}},
      [](const Options& options) { return [k = options.positive("k")](auto x) { return pow(x[0], k); }; });
  catalog.add_sampler(
      {.name = "at", .options = {{"u", 0.5}}, .deterministic = true},
      [](const Options& options) { return [u = options.number("u")](Coordinate) { return u; }; });
  catalog.add_estimator({.name = "times", .options = {{"factor", 1}}}, [](const Options& options) {
    return [factor = options.number("factor")](Trial& trial) { return factor * trial.f(trial.next_point()); };
  });
  const Report report = run_text(catalog, R"({"integrands": [{"use": "mine", "k": [1, 3], "guess": 3}],
      "estimators": ["importance", {"use": "times", "factor": 2}], "samplers": [{"use": "at", "u": 0.0625}],
      "samples": [1]})");
  ASSERT_EQ(report.cells.size(), 4);
  EXPECT_EQ(report.cells[3].id, "mine(k=3,guess=3)/times(factor=2)/at(u=0.0625)");
  EXPECT_EQ(report.cells[3].reference->value, 0.25);
  // The technique takes u = 1/16 to x = 1/2, where its pdf is 1/2.
  const std::array means{1.0, 2.0 / 16, 0.25, 2.0 / 4096};
  for (int i = 0; i < 4; ++i) EXPECT_NEAR(report.cells[i].measurements[0].mean, means[i], 1e-14);
  EXPECT_THAT([&] { measure_small(catalog, {"mine(k=-1)"}); },
              throws_with("mine: k is -1; give a number above 0"));
  EXPECT_THAT([&] { measure_small(catalog, {"mine(kk=1)"}); }, throws_with("'kk'"));
  catalog.add_integrand({.name = "slip", .domain = {{0, 1}}}, [](const Options& options) {
    return [k = options.number("k")](double x) { return k * x; };
  });
  EXPECT_THAT([&] { measure_small(catalog, {"slip"}); }, throws_with("which it does not declare"));
}

TEST(Registration, CodeInFloatHasATolerance) {
  Catalog catalog = built_ins();
  catalog.add_estimator({.name = "single", .integrand = "third", .exact = 1.0 / 3},
                        [](std::uint64_t, std::uint64_t) { return 1.0F / 3; });
  // This one rounds down. A constant that is a little too high may be one that is 0 now and then.
  catalog.add_estimator({.name = "double", .integrand = "third"},
                        [](std::uint64_t, std::uint64_t) -> double { return 1 - 2.0F / 3; });
  catalog.add_sampler({.name = "coarse"},
                      [](Coordinate at) { return static_cast<float>(at.key.child(at.index).uniform()); });
  EXPECT_THAT(measure_small(catalog, {"third", "single"}), IsUnbiased());
  EXPECT_EQ(measure_small(catalog, {"third", "double"}).verdict, Verdict::biased);
  EXPECT_EQ(measure_small(catalog, {"exponential", "plain", "coarse"}).bias_tolerance, 1e-6);
}

TEST(Registration, UsersOwnVectorsGoInAndOut) {
  Catalog catalog = built_ins();
  catalog.add_integrand(
      {.name = "f", .domain = {{0, 1}, {0, 2}, {0, 3}, {0, 4}}, .exact = Spectrum(24 * 12.5F)},
      [](Point2 a, const Spectrum& b) { return Spectrum(a.x + 2 * a.y + 4 * b[0] + 2 * b[1]); });
  for (const char* id : {"f(channel=c1)", "f(channel=c2)"}) {
    EXPECT_THAT(measure_small(catalog, {.integrand = id, .sampler = "sobol"}), IsUnbiased());
  }
}

TEST(Registration, SamplersMayMakeAWholeSetOrKeepState) {
  // Both give stratum i to point i on every axis, which is right only on one axis or after a shuffle.
  const auto stateful = [](Count size, int /*dimension*/, std::uint64_t seed) {
    return [size, i = 0, generator = std::mt19937_64(seed)]() mutable {
      return (i++ + std::uniform_real_distribution()(generator)) / size;
    };
  };
  Catalog catalog = built_ins();
  catalog.add_sampler({.name = "stateful", .dimensions = 1}, stateful);
  catalog.add_sampler({.name = "whole", .dimensions = 1, .thread_safe = false},
                      [=](Count size, int, std::uint64_t seed) {
                        std::vector<double> set(size);
                        std::ranges::generate(set, stateful(size, 1, seed));
                        return set;
                      });
  catalog.add_sampler({.name = "short"},
                      [](Count size, int, std::uint64_t) { return std::vector(size - 1, Point2(0.5, 0.5)); });
  catalog.add_integrand({.name = "x", .domain = {{0, 1}}, .exact = 0.5}, just_x);
  for (const char* sampler : {"stateful", "whole"}) {
    expect_variance(measure_small(catalog, {"x", "plain", sampler}), 1 / (12.0 * 256 * 256 * 256));
    EXPECT_THAT(measure_small(catalog, {"disk", "plain", sampler}), IsUnbiased());
    EXPECT_THAT(measure_small(catalog, {"staged-product", "splitting", sampler}), IsUnbiased());
  }
  EXPECT_THAT(testing::PrintToString(measure_small(catalog, {"disk", "plain", "short"})),
              HasSubstr("gave 62 numbers for 32 points of 2 axes"));
}

}  // namespace
}  // namespace varbench
