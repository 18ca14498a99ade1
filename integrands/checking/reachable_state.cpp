#include "varbench/integrands/checking/technique_check.hpp"
#include "varbench/integrands/checking/trial_points.hpp"
#include "varbench/integrands/techniques/stage_draw.hpp"

namespace varbench {
namespace {

std::optional<std::vector<double>> state_after(const Stage& stage, std::span<const double> state, Key key) {
  const Block states = repeated_point(state);
  // A declared technique finds a small light far sooner than the base one.
  const Technique& technique =
      stage.techniques.empty() ? stage.base : stage.techniques[key.bits() % stage.techniques.size()];
  Block u(technique.uniforms);
  scattered(key)(0, u);
  StageDraw draw(stage);
  draw.sample(technique, block_size, states, u);
  draw.evaluate(block_size, states);
  for (int i = 0; i < block_size; ++i) {
    if (draw.pdf()[i] > 0 && draw.factor()[i] != 0) return point_of(draw.next(), i);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::vector<double>> reachable_state(const Integrand& integrand, std::size_t stage, Key key) {
  for (int attempt = 0; attempt < 64; ++attempt) {
    std::optional<std::vector<double>> state(std::in_place);
    for (std::size_t before = 0; before < stage && state; ++before) {
      state = state_after(integrand.stages[before], *state, key.child(attempt).child(before));
    }
    if (state) return state;
  }
  return std::nullopt;
}

}  // namespace varbench
