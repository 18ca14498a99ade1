#include <algorithm>
#include <cmath>
#include <limits>

#include "varbench/estimators/samplers/sampler.hpp"
#include "varbench/estimators/testing.hpp"
#include "varbench/integrands/checking/blocks.hpp"
#include "varbench/integrands/cube_function.hpp"
#include "varbench/integrands/technique_check.hpp"

// What every integrand of the registry must satisfy. Each check returns the faults that it finds.

namespace varbench {
namespace {

using ContractFaults = std::vector<std::string>;

/// Of each statistical test. There are under a thousand, so a false alarm has a chance below 0.001.
constexpr double contract_level = 1e-6;
constexpr int contract_replicates = 32;
/// Student's t at that level, for that many replicates.
constexpr double contract_t = 6.1;

/// Every family at its defaults, and options that take other paths through its code.
std::vector<std::string> contract_entries() {
  std::vector<std::string> entries = test_registries().integrands.names();
  entries.insert(entries.end(), {
                                    R"({"use": "genz-oscillatory", "dimension": 50, "instance": 1})",
                                    R"({"use": "genz-product-peak", "dimension": 6, "instance": 2})",
                                    R"({"use": "genz-corner-peak", "dimension": 20, "instance": 3})",
                                    R"({"use": "genz-gaussian", "dimension": 6, "instance": 4})",
                                    R"({"use": "genz-continuous", "dimension": 6, "instance": 5})",
                                    R"({"use": "genz-discontinuous", "dimension": 6, "instance": 6})",
                                    R"({"use": "morokoff-caflisch", "dimension": 1000})",
                                    R"({"use": "asian-option", "dimension": 50, "path": "bridge"})",
                                    R"({"use": "singularity", "exponent": 0.6})",
                                    R"({"use": "thin-line", "angle": 45, "offset": 0.4, "width": 0.001})",
                                });
  return entries;
}

void expect_of_every_integrand(ContractFaults (*check)(const Integrand&)) {
  for (const std::string& entry : contract_entries()) {
    EXPECT_THAT(check(test_integrand(entry)), testing::IsEmpty()) << entry;
  }
}

/// Calls `visit(stage, state, key)` for each stage, in two states where it reads one.
void for_stage_states(const Integrand& integrand, auto visit) {
  for (std::size_t stage = 0; stage < integrand.stages.size() && stage < 3; ++stage) {
    for (int turn = 0; turn < (integrand.state_size(stage) > 0 ? 2 : 1); ++turn) {
      const Key key = Key().child(integrand.id).child(stage).child(turn);
      visit(integrand.stages[stage], reachable_state(integrand, stage, key.child("state")).value(), key);
    }
  }
}

std::vector<Technique> with_base_technique(const Stage& stage) {
  std::vector<Technique> techniques = stage.techniques;
  techniques.push_back(stage.base);
  return techniques;
}

ContractFaults technique_faults(const Integrand& integrand) {
  ContractFaults faults;
  for_stage_states(integrand, [&](const Stage& stage, const std::vector<double>& state, Key key) {
    for (const Technique& technique : with_base_technique(stage)) {
      if (technique.warp->is_identity()) continue;
      TechniqueEvidence evidence = check_technique(stage, technique, state, key, {.samples = 1 << 15});
      // Other points seldom fall under a thin pdf, so its integral takes more of them.
      if (evidence.integral_error > 0.03)
        evidence = check_technique(stage, technique, state, key, {.samples = 1 << 18});
      const auto report = [&](const std::string& fault) { faults.push_back(technique.name + ": " + fault); };
      if (const auto fault = evidence.fault(contract_level)) report(*fault);
      if (evidence.integral_error > 0.03)
        report(fmt::format("too weak a test, at {}", evidence.integral_error));
      // In another state, it might miss something.
      if (!technique.covers && !evidence.uncovered && state.empty())
        report("it covers f, and says otherwise");
    }
  });
  return faults;
}

ContractFaults joint_coverage_faults(const Integrand& integrand) {
  ContractFaults faults;
  for_stage_states(integrand, [&](const Stage& stage, const std::vector<double>& state, Key key) {
    if (stage.techniques.empty()) return;
    const Block states = repeated_point(state);
    Block u(stage.base.uniforms);
    StageDraw draw(stage);
    bool covered = true;
    for (int block = 0; block < 16; ++block) {
      fill_uniforms(key.child(block), u);
      draw.sample(stage.base, block_size, states, u);
      draw.evaluate(block_size, states);
      Block pdfs(static_cast<int>(stage.techniques.size()));
      for (int k = 0; k < pdfs.size(); ++k)
        stage.techniques[k].warp->pdf(block_size, states, draw.x(), pdfs[k]);
      for (int i = 0; i < block_size; ++i) {
        if (draw.added()[i] != 0 || draw.factor()[i] != 0) covered &= std::ranges::max(point_of(pdfs, i)) > 0;
      }
    }
    if (covered != stage.techniques_cover_together && !(covered && !state.empty())) {
      faults.emplace_back("techniques_cover_together is wrong");
    }
  });
  return faults;
}

/// Everything that a technique and its stage make of each point of the uniforms, `count` at a time.
std::vector<double> stage_outputs(const Stage& stage, const Technique& technique, ConstColumns state, Key key,
                                  int count) {
  constexpr int points = 29;
  Block all(technique.uniforms);
  Block u(technique.uniforms);
  fill_uniforms(key, all);
  StageDraw draw(stage);
  Column pdf;
  std::vector<double> outputs;
  for (int first = 0; first < points; first += count) {
    for (int axis = 0; axis < u.size(); ++axis) {
      std::fill_n(u[axis], block_size, std::numeric_limits<double>::quiet_NaN());
      std::copy_n(all[axis] + first, count, u[axis]);
    }
    draw.sample(technique, count, state, u);
    draw.evaluate(count, state);
    technique.warp->pdf(count, state, draw.x(), pdf);
    for (int i = 0; i < count; ++i) {
      if (draw.pdf()[i] == 0) continue;
      outputs.insert(outputs.end(), {draw.pdf()[i], pdf[i], draw.added()[i], draw.factor()[i]});
      std::ranges::copy(point_of(draw.x(), i), std::back_inserter(outputs));
      if (draw.factor()[i] != 0) std::ranges::copy(point_of(draw.next(), i), std::back_inserter(outputs));
    }
  }
  return outputs;
}

ContractFaults scalar_faults(const Integrand& integrand) {
  const auto agree = [](double a, double b) { return std::abs(a - b) <= 1e-9 * std::abs(a) + 1e-14; };
  ContractFaults faults;
  for_stage_states(integrand, [&](const Stage& stage, const std::vector<double>& state, Key key) {
    const Block states = repeated_point(state);
    for (const Technique& technique : with_base_technique(stage)) {
      if (!std::ranges::equal(stage_outputs(stage, technique, states, key, 1),
                              stage_outputs(stage, technique, states, key, 29), agree)) {
        faults.push_back(technique.name + ": scalar and vector code disagree");
      }
    }
  });
  return faults;
}

struct SobolMean {
  double mean = 0;
  double error = 0;

  bool admits(double value, double slack) const {
    return std::abs(mean - value) <= contract_t * error + slack + 1e-12 * std::abs(value);
  }
};

/// Of f / pdf, and of its squared distance from the exact value.
std::array<SobolMean, 2> sobol_means(const Integrand& integrand, const std::string& technique) {
  const auto sobol = test_sampler("sobol");
  CubeFunction function(integrand, technique);
  const Count size = function.dimension() > 100 ? 1 << 10 : function.dimension() > 10 ? 1 << 12 : 1 << 14;
  const std::unique_ptr<PointSet> points = sobol->open(function.dimension(), size);
  Block u(function.dimension());
  std::array<std::vector<double>, 2> estimates;
  for (int replicate = 0; replicate < contract_replicates; ++replicate) {
    points->start(Key().child(integrand.id).child(technique).child(replicate), size);
    double sum = 0;
    double squares = 0;
    for_blocks(0, size, [&, exact = integrand.exact](Indices indices) {
      points->fill(indices, 0, u);
      const double* values = function.evaluate(indices.count, u);
      for (int i = 0; i < indices.count; ++i) {
        sum += values[i];
        squares += (values[i] - exact) * (values[i] - exact);
      }
    });
    estimates[0].push_back(sum / size);
    estimates[1].push_back(squares / size);
  }
  std::array<SobolMean, 2> means;
  for (int k = 0; k < 2; ++k) {
    for (const double estimate : estimates[k]) means[k].mean += estimate / contract_replicates;
    for (const double estimate : estimates[k])
      means[k].error = std::hypot(means[k].error, estimate - means[k].mean);
    means[k].error /= std::sqrt(contract_replicates * (contract_replicates - 1));
  }
  return means;
}

ContractFaults value_faults(const Integrand& integrand) {
  ContractFaults faults;
  double least_error = std::numeric_limits<double>::infinity();
  std::vector<std::string> techniques = integrand.technique_names();
  techniques.emplace_back();
  for (const std::string& name : techniques) {
    const Technique* technique = integrand.is_staged() ? nullptr : integrand.stages[0].find_technique(name);
    const auto variance = name.empty()           ? integrand.variance
                          : technique != nullptr ? technique->variance
                                                 : std::nullopt;
    if (!CubeFunction(integrand, name).covers() || std::isinf(variance.value_or(0))) continue;
    const auto [value, spread] = sobol_means(integrand, name);
    least_error = std::min(least_error, value.error);
    if (!value.admits(integrand.exact, integrand.exact_error)) {
      faults.push_back(
          fmt::format("{}: the mean is {} +- {}, not {}", name, value.mean, value.error, integrand.exact));
    }
    // At a pole, the squares may have no variance to judge by.
    if (variance && !integrand.id.starts_with("singularity") &&
        !spread.admits(*variance, 1e-20 * std::pow(value.mean, 2))) {
      faults.push_back(
          fmt::format("{}: the variance is {} +- {}, not {}", name, spread.mean, spread.error, *variance));
    }
  }
  const double scale =
      integrand.exact != 0 ? std::abs(integrand.exact) : integrand.absolute_integral.value_or(0);
  if (!(least_error < 0.005 * scale))
    faults.push_back(fmt::format("too weak a test, at {}", least_error / scale));
  return faults;
}

ContractFaults control_faults(const Integrand& integrand) {
  ContractFaults faults;
  for (const Control& control : integrand.controls) {
    Integrand alone = integrand;
    alone.stages[0].function = control.function;
    if (!sobol_means(alone, "")[0].admits(control.exact, 0))
      faults.push_back(control.name + ": wrong integral");
  }
  return faults;
}

TEST(IntegrandContract, TechniquesDrawFromTheirPdfs) { expect_of_every_integrand(technique_faults); }
TEST(IntegrandContract, TechniquesCoverTogetherAsDeclared) {
  expect_of_every_integrand(joint_coverage_faults);
}
TEST(IntegrandContract, ScalarAndVectorCodeAgree) { expect_of_every_integrand(scalar_faults); }
TEST(IntegrandContract, SobolRunsGiveTheExactValuesAndVariances) { expect_of_every_integrand(value_faults); }
TEST(IntegrandContract, ControlsHaveTheirIntegrals) { expect_of_every_integrand(control_faults); }

TEST(IntegrandContract, EntriesDescribeThemselves) {
  EXPECT_GE(test_registries().integrands.names().size(), 40);
  for (const IntegrandEntry& entry : test_registries().integrands) {
    EXPECT_TRUE(entry.summary.ends_with('.') && !entry.formula.empty() && !entry.tags.empty()) << entry.name;
    for (const Option& option : entry.options)
      EXPECT_TRUE(option.help.ends_with('.')) << entry.name << option.name;
  }
}

auto has_one_fault(const std::string& text) { return testing::ElementsAre(testing::HasSubstr(text)); }

TEST(IntegrandContract, CatchesWrongValues) {
  Integrand wrong = test_integrand("bilinear");
  wrong.exact *= 1 + 1e-5;
  wrong.controls[0].exact *= 1 + 1e-5;
  EXPECT_THAT(value_faults(wrong), has_one_fault("the mean is"));
  EXPECT_THAT(control_faults(wrong), has_one_fault("wrong integral"));
  wrong.exact = 0.25;
  *wrong.variance *= 1.001;
  EXPECT_THAT(value_faults(wrong), has_one_fault("the variance is"));
}

TEST(IntegrandContract, CatchesWrongClaimsOfCoverage) {
  Integrand partial = test_integrand("partial-support");
  partial.stages[0].techniques[0].covers = partial.stages[0].techniques_cover_together = true;
  EXPECT_THAT(technique_faults(partial), has_one_fault("its pdf is 0 over about 50%"));
  EXPECT_THAT(joint_coverage_faults(partial), has_one_fault("is wrong"));
  Integrand whole = test_integrand("decay");
  whole.stages[0].techniques[0].covers = false;
  EXPECT_THAT(technique_faults(whole), has_one_fault("says otherwise"));
}

TEST(IntegrandContract, CatchesAScalarPathOfItsOwn) {
  struct TwoFaced final : StageFunction {
    void evaluate(int count, ConstColumns /*state*/, ConstColumns /*x*/, StageValues out) const override {
      std::fill_n(out.added, count, count == 1 ? 1 : 1 + 1e-7);
    }
  };
  Integrand wrong = test_integrand("constant");
  wrong.stages[0].function = std::make_shared<TwoFaced>();
  EXPECT_THAT(scalar_faults(wrong), has_one_fault("disagree"));
}

}  // namespace
}  // namespace varbench
