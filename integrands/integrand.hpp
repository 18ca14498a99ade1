#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "varbench/core/block.hpp"
#include "varbench/core/options.hpp"
#include "varbench/integrands/domain.hpp"
#include "varbench/integrands/reference.hpp"

// Functions and warps are called from many threads at once. kernel.hpp makes them from formulas.

namespace varbench {

inline constexpr int max_dimension = 10'000;

/// A stage's value is added + factor * (the rest, given `next`). The last stage writes `added` alone.
struct StageValues {
  double* added = nullptr;
  double* factor = nullptr;
  Columns next = {};
};

class StageFunction {
 public:
  virtual ~StageFunction() = default;
  virtual void evaluate(int count, ConstColumns state, ConstColumns x, const StageValues& out) const = 0;
};

using SharedFunction = std::shared_ptr<const StageFunction>;

/// f, with its values passed through `change(count, x, values)`.
SharedFunction followed_by(SharedFunction f, std::function<void(int, ConstColumns, double*)> change);

/// What a sampling routine says of its samples. For one from a delta lobe the pdf is 1, and `delta_chance` is
/// the chance that it states for the lobe, or NaN if it states none; for any other, `delta_chance` is 0.
struct WeightedSamples {
  double* pdf = nullptr;
  double* weight = nullptr;
  double* delta_chance = nullptr;
};

class Warp {
 public:
  virtual ~Warp() = default;

  /// Maps uniforms to points of the domain, and gives their pdf. A pdf of 0 means no sample, which scores 0
  /// whatever `x` holds; that is also how a point outside the domain is reported.
  virtual void sample(int count, ConstColumns state, ConstColumns u, Columns x, double* pdf) const = 0;

  /// The pdf at any points of the domain. It integrates to the chance of giving a sample.
  virtual void pdf(int count, ConstColumns state, ConstColumns x, double* pdf) const = 0;

  /// Whether x = u with pdf 1, so that callers can skip `sample`.
  virtual bool is_identity() const { return false; }
  /// The domain's measure, if the pdf is its inverse at every sample. Callers then need not divide.
  virtual std::optional<double> uniform_measure() const { return {}; }

  /// Whether it has a pdf and a weight of its own for each sample, which estimators then use. Only such a
  /// warp, on a single stage, can have delta lobes; `sample` and `pdf` leave those out.
  virtual bool gives_weights() const { return false; }
  virtual void sample_with_weights(int /*count*/, ConstColumns /*u*/, Columns /*x*/,
                                   WeightedSamples /*out*/) const {}
};

/// A way to draw a stage's points.
struct Technique {
  std::string name;
  int uniforms = 1;
  /// Whether the pdf is positive wherever `added` or `factor` is not 0.
  bool covers = true;
  std::shared_ptr<const Warp> warp;
  /// Var(f / pdf), where a single stage has a closed form for it. It may be infinite.
  std::optional<double> variance = {};
  /// Whether our tests have compared its samples with its pdf. If not, each run does so first.
  bool tested = false;
  /// Whether some samples are from delta lobes, whose values the integral includes though f does not.
  bool has_delta = false;
};

struct Stage {
  Domain domain;
  SharedFunction function;
  /// What `plain` uses; it always covers. On a bounded domain it is `uniform`.
  Technique base;
  /// The declared techniques, which leave out `base`.
  std::vector<Technique> techniques = {};
  /// Ways to draw what `base` draws, such as a Brownian bridge. If there are any, the first is its own.
  std::vector<Technique> constructions = {};
  /// Whether the declared techniques cover f between them, though none may alone.
  bool techniques_cover_together = true;
  /// Whether each technique covers `added`, so that one which does not cover misses only part of `factor`.
  bool each_covers_added = false;
  /// The number of state columns that the next stage reads.
  int next_state_size = 0;
  /// The cost of one sample relative to the other stages. It is declared, so that runs can be repeated.
  double cost = 1;

  /// A declared technique, a construction or the base technique; null if there is none of that name.
  const Technique* find_technique(std::string_view name) const;
  /// The declared techniques, then the base one.
  std::vector<const Technique*> all_techniques() const;
};

/// The option by which a family with several values at each point, such as RGB, chooses one.
inline constexpr const char* channel_option = "channel";

struct Channel {
  std::string name = {};
  int index = 0;
  int count = 1;
};

/// A function on a single stage's domain whose integral is known.
struct Control {
  std::string name;
  SharedFunction function;
  double exact = 0;
};

struct Search;

struct Integrand {
  /// Empty for a quantity that is known only through its own estimators.
  std::vector<Stage> stages;
  /// Empty where the user gave no value and none has been computed yet.
  std::optional<Reference> reference = {};
  /// The variance of one sample of `plain`, where it has a closed form. It may be infinite.
  std::optional<double> variance = {};
  std::vector<Control> controls = {};
  /// On a single stage: the logarithm of a density q that is known up to a factor. The value sought is then
  /// the integral of f q over that of q.
  SharedFunction log_density = {};
  /// A throughput that counts as large; adaptive roulette and `truncate` measure against it by default.
  double throughput_scale = 1;
  /// The relative bias that counts as none, where the integrand asks for more than the suite does.
  std::optional<double> bias_tolerance = {};
  Channel channel = {};
  /// The simulations and black boxes that estimate it without its f.
  std::vector<std::string> own_estimators = {};
  /// The entry and the options that it was made from, where a user's estimator names it.
  std::string family = {};
  Options options = {};
  /// The integrand's part of a cell's id. Set by whoever picks it from a registry or a suite file.
  std::string id = {};
  /// Searches a formula on the first call. Empty for other integrands; null for a formula too large to
  /// search.
  std::function<const Search*()> search = {};
  /// For a `log_density` that is a formula by volume: the search of exp(log_density - log_peak), times f if
  /// asked.
  std::function<std::function<const Search*()>(double log_peak, bool with_f)> search_weighted = {};
  /// Whether f is a user's code of unknown cost, which a run calls only in proportion to what it was asked.
  bool is_costly = false;
  /// Whether a run has yet to find out what the techniques cover, as nobody has declared it.
  bool coverage_is_unknown = false;
  /// Whether variances may be predicted, which can take millions of evaluations.
  bool affords_theory = true;
  /// The key `reference` of a suite, for one that does not give it.
  Value reference_setting = {};
  /// Bounds on the true integral, for a suite that gives none.
  double at_least = -HUGE_VAL;
  double at_most = HUGE_VAL;

  bool is_staged() const { return stages.size() > 1; }
  /// The number of techniques that have delta lobes.
  int delta_techniques() const;
  /// Whether the stages' functions hold all of the integral, so that it can be computed from them.
  bool f_is_whole() const { return !stages.empty() && delta_techniques() == 0 && !log_density; }
  /// The id without the option `channel`.
  std::string id_of_all_channels() const;
  /// Degrees of freedom over all stages.
  int dimension() const;
  /// The number of state columns that a stage reads.
  int state_size(std::size_t stage) const { return stage == 0 ? 0 : stages[stage - 1].next_state_size; }
  /// The declared techniques of all stages, each name once.
  std::vector<std::string> technique_names() const;
};

/// A stage on a bounded domain, with `uniform` as its base technique.
Stage bounded_stage(Domain domain, SharedFunction function, std::vector<Technique> techniques = {});

struct IntegrandEntry {
  static constexpr std::string_view kind = "integrand";

  std::string name;
  std::string summary;
  /// f and its domain as plain text, in terms of the options.
  std::string formula;
  std::vector<std::string> tags;
  std::vector<Option> options = {};
  std::function<Integrand(const Options&)> make;
};

}  // namespace varbench
