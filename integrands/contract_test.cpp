#include <algorithm>
#include <cmath>
#include <limits>

#include "varbench/integrands/checking/integrand_testing.hpp"
#include "varbench/integrands/checking/technique_check.hpp"
#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"

// What every integrand of the registry must satisfy. Values are checked in
// estimators/theory/exact_values_test.cpp.

namespace varbench {
namespace {

/// The level of each statistical test. With under a thousand, a false alarm has a chance below 0.001.
constexpr double contract_level = 1e-6;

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
      scattered(key)(block, u);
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
  scattered(key)(0, all);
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

TEST(IntegrandContract, TechniquesDrawFromTheirPdfs) { expect_of_every_integrand(technique_faults); }
TEST(IntegrandContract, TechniquesCoverTogetherAsDeclared) {
  expect_of_every_integrand(joint_coverage_faults);
}
TEST(IntegrandContract, ScalarAndVectorCodeAgree) { expect_of_every_integrand(scalar_faults); }

TEST(IntegrandContract, EntriesDescribeThemselves) {
  EXPECT_GE(test_integrands().names().size(), 40);
  for (const IntegrandEntry& entry : test_integrands()) {
    EXPECT_TRUE(entry.summary.ends_with('.') && !entry.formula.empty() && !entry.tags.empty()) << entry.name;
    for (const Option& option : entry.options)
      EXPECT_TRUE(option.help.ends_with('.')) << entry.name << option.name;
  }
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
    void evaluate(int count, ConstColumns /*state*/, ConstColumns /*x*/,
                  const StageValues& out) const override {
      std::fill_n(out.added, count, count == 1 ? 1 : 1 + 1e-7);
    }
  };
  Integrand wrong = test_integrand("constant");
  wrong.stages[0].function = std::make_shared<TwoFaced>();
  EXPECT_THAT(scalar_faults(wrong), has_one_fault("disagree"));
}

}  // namespace
}  // namespace varbench
